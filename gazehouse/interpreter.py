"""Sparing Python's own overhead in a process that imports and runs large libraries."""

import atexit
import gc
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def run_tuned(work: Callable[[], Result]) -> Result:
    """The imports make a million lasting objects, which Python would search again and again, and at exit."""
    gc.set_threshold(1_000_000, 50)
    atexit.register(gc.freeze)
    return _in_large_frame(work)


def _in_large_frame(work: Callable[[], Result]) -> Result:
    return work()


# CPython keeps frames in blocks of 16 kB, and asks the kernel for one each time that a call crosses a block's
# end: 100,000 times in a night. A frame of just over 512 kB gets a block of 1 MB, with room for all later ones.
_in_large_frame.__code__ = _in_large_frame.__code__.replace(co_stacksize=2**16)
