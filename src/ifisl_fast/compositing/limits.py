"""The limits on what is written."""

from collections.abc import Iterable

from ..images.picture import MAX_SIDE

type Size = tuple[int, int]


class Allowance:
    """What is left of `max_pixels` for one output, with all its frames or pages."""

    def __init__(self, max_pixels: int, format: str = "", longest_side: int = MAX_SIDE) -> None:
        """`longest_side` is what `format` can hold."""
        self._max_pixels, self._format, self._longest_side = max_pixels, format, longest_side
        self._spent = 0

    def check(self, sizes: Iterable[Size]) -> int:
        """Refuse these pictures if they do not fit. Gives their number of pixels."""
        pixels = side = 0
        for width, height in sizes:
            pixels, side = pixels + int(width) * int(height), max(side, width, height)
        if (total := self._spent + pixels) > self._max_pixels:
            raise ValueError(
                f"the output would have {total:,} pixels or more, over the limit of {self._max_pixels:,}; "
                "ask for a smaller one, or raise max_pixels"
            )
        if side > MAX_SIDE:
            raise ValueError(f"the output's size would be {side:,} pixels a side; the limit is {MAX_SIDE:,}")
        if side > self._longest_side:
            name = self._format.upper()
            raise ValueError(f"{name} holds {self._longest_side} pixels a side, not {side}; write a PNG")
        return pixels

    def renewed(self) -> Allowance:
        return Allowance(self._max_pixels, self._format, self._longest_side)

    def spend(self, sizes: Iterable[Size]) -> None:
        self._spent += self.check(sizes)
