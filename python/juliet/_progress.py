"""The progress line of long work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

Callback = Callable[[float], object]
Progress = Callback | bool | None
"""Something to call with the fraction that is done; True or False for the line; None for the line where one is seen."""

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.25
BAR_WIDTH = 30


class Line:
    """Drawn on standard error, once the work has taken a while."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.next_drawing = self.started + QUIET_SECONDS
        self.width = 0

    def __call__(self, fraction: float) -> None:
        if (now := time.monotonic()) < self.next_drawing:
            return
        self.next_drawing = now + REDRAW_SECONDS
        text = f"[{'#' * int(fraction * BAR_WIDTH):{BAR_WIDTH}}] {fraction:4.0%}"
        if fraction > 0.001:
            text += f", {timedelta(seconds=round((now - self.started) * (1 - fraction) / fraction))} left"
        self.width = max(self.width, len(text))
        print(f"\r{text:{self.width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def showing(progress: Progress) -> Iterator[Callback | None]:
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if not isinstance(progress, bool):
        yield progress
        return
    line = Line()
    try:
        yield line if progress else None
    finally:
        line.clear()
