"""Mend a photo's mask by hand: python examples/click.py PHOTO [PRESET]

Left click keeps, right click removes, a drag draws a box, and Backspace takes the last hint back.
"""

import sys
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.backend_bases import KeyEvent, MouseButton, MouseEvent

from ifisl_fast import Detector, Result
from ifisl_fast.panels import show_mask

LEAST_DRAG = 8  # in pixels of the screen


class Editor:
    def __init__(self, result: Result) -> None:
        self.results = [result]
        self.figure, self.axes = plt.subplots(layout="constrained")
        self.pressed: MouseEvent | None = None
        self.figure.canvas.mpl_connect("button_press_event", self.press)
        self.figure.canvas.mpl_connect("button_release_event", self.release)
        self.figure.canvas.mpl_connect("key_press_event", self.undo)
        self.show()

    def press(self, event: MouseEvent) -> None:
        zooming = self.figure.canvas.widgetlock.locked()
        self.pressed = event if event.inaxes and not zooming else None

    def release(self, end: MouseEvent) -> None:
        start, hints = self.pressed, self.results[-1].hints
        if start is None or not end.inaxes:
            return
        if abs(end.x - start.x) > LEAST_DRAG and abs(end.y - start.y) > LEAST_DRAG:
            (left, right), (top, bottom) = sorted((start.xdata, end.xdata)), sorted((start.ydata, end.ydata))
            self.refine(box=(left, top, right - left, bottom - top))
        elif start.button == MouseButton.LEFT:
            self.refine(keep=[*hints.keep, (start.xdata, start.ydata)])
        else:
            self.refine(remove=[*hints.remove, (start.xdata, start.ydata)])

    def refine(self, **change: Any) -> None:
        result = self.results[-1]
        try:
            self.results.append(result.refine(**result.hints.keywords() | change))
        except ValueError as error:  # the hints contradict each other
            return self.show(str(error))
        self.show()

    def undo(self, event: KeyEvent) -> None:
        if event.key == "backspace" and len(self.results) > 1:
            self.results.pop()
            self.show()

    def show(self, message: str = "") -> None:
        self.axes.clear()
        show_mask(self.axes, self.results[-1])
        self.axes.set_title(message or f"confidence {self.results[-1].confidence:.2f}", wrap=True)
        self.figure.canvas.draw_idle()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    editor = Editor(Detector(*sys.argv[2:]).analyze(sys.argv[1]))
    plt.show()
    print(editor.results[-1].hints)
