"""One line on a terminal that says what a long compile is doing."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator

_activities: list[str] = []
_has_line = threading.Lock()


@contextlib.contextmanager
def showing(activity: str) -> Iterator[None]:
    """Once a second has passed. Of those that overlap, the line has the latest."""
    start, is_done = time.monotonic(), threading.Event()

    def show() -> None:
        line = ""
        while not is_done.wait(1):
            text = f"opmath: {_activities[-1]}, {time.monotonic() - start:.0f} s"
            line = text.ljust(len(line))
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
        _has_line.release()

    _activities.append(activity)
    thread = threading.Thread(target=show, daemon=True)
    if sys.stderr and sys.stderr.isatty() and _has_line.acquire(blocking=False):
        thread.start()
    try:
        yield
    finally:
        is_done.set()
        if thread.is_alive():
            thread.join()
        _activities.remove(activity)
