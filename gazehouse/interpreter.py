"""Sparing Python's own overhead in a process that imports and runs large libraries."""

import atexit
import gc
from collections.abc import Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def tuned(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The imports make a million lasting objects, which Python would search again and again, and at exit.

    Garbage is then seldom collected for the rest of the process, so this is not for a server.
    """

    @wraps(work)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        gc.set_threshold(1_000_000, 50)
        atexit.register(gc.freeze)
        return _in_large_frame(partial(work, *arguments, **options))

    return run


def _in_large_frame(work: Callable[[], Result]) -> Result:
    return work()


# CPython keeps frames in blocks of 16 kB, and asks the kernel for one each time that a call crosses a block's
# end: 100,000 times in a night. A frame of just over 512 kB gets a block of 1 MB, with room for all later ones.
_in_large_frame.__code__ = _in_large_frame.__code__.replace(co_stacksize=2**16)
