"""Video files in and out, through PyAV (the `video` extra).

`source` opens a file, `pace` measures its rate and length, and `clock` puts its tracks on one time line.
`display` gives each frame as a player shows it, with `colour`'s help. `conversion` draws on the frames or
`reframing` crops them, and `target` and `sound` encode, with the speakers that `layouts` picks. `pipeline`
lets those steps overlap.
"""

from ..errors import needing_extra

with needing_extra("video"):
    from .conversion import convert

__all__ = ["convert"]
