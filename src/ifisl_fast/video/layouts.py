"""Which speakers a sound track gets in the output."""

from typing import Any

import av

# Those that both AAC and Opus have, for one to eight channels.
_LAYOUTS = "mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"


def fitting_layout(own: av.AudioLayout, codec: str) -> av.AudioLayout | None:
    """The track's own if the codec has it, or else the narrowest with a place for each of its channels."""
    if is_unplaced(own):
        return layout_for(own.nb_channels)
    # Surround speakers at the side and at the back are one thing to these codecs.
    name = own.name.removesuffix("(side)")
    speakers = {channel.name for channel in own.channels}
    if name in _LAYOUTS or ("NONE" not in speakers and _can_encode(codec, name)):
        return av.AudioLayout(name)
    standard = map(av.AudioLayout, _LAYOUTS)
    return next((s for s in standard if speakers <= {channel.name for channel in s.channels}), None)


def is_unplaced(layout: av.AudioLayout) -> bool:
    """Whether the file only counts its few channels, or calls stereo a downmix."""
    speakers = {channel.name for channel in layout.channels}
    return speakers in ({"NONE"}, {"DL", "DR"}) and layout.nb_channels <= len(_LAYOUTS)


def placed(frame: av.AudioFrame) -> av.AudioFrame:
    """Each channel on a speaker of its own. FFmpeg's guess would mix some away."""
    layout = layout_for(frame.layout.nb_channels)
    placed = av.AudioFrame.from_ndarray(frame.to_ndarray(), frame.format.name, layout.name)
    placed.sample_rate = frame.sample_rate
    return placed


def layout_for(channels: int) -> av.AudioLayout:
    return av.AudioLayout(_LAYOUTS[min(channels, len(_LAYOUTS)) - 1])


def _can_encode(codec: str, layout: str) -> bool:
    encoder: Any = av.CodecContext.create(codec, "w")
    encoder.sample_rate, encoder.layout, encoder.format = 48000, layout, encoder.codec.audio_formats[0]
    try:
        encoder.open()
    except av.FFmpegError:
        return False
    return True
