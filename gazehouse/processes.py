"""Calling functions in another process, for work that Python's threads cannot share.

The standard library's pools outlive a kill, and run the main script again. A `Worker` ends when its input closes.
"""

import os
import pickle
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import RLock, get_ident
from typing import Any, TypeVar

from gazehouse.errors import UserError
from gazehouse.interpreter import tuned

Result = TypeVar("Result")


class Worker:
    """`prepare` runs there as soon as it starts."""

    def __init__(self, prepare: Callable[[], object] = int) -> None:
        self._prepare, self._is_busy, self._lock = prepare, False, RLock()
        self._process: Any = None

    def start(self) -> None:
        """Unless it is running."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                )
                self._transfer(lambda: _send(self._prepare, self._process.stdin))

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with self._lock:
            self.begin(function, *arguments)
            result: Result = self.finish()
            return result

    def begin(self, function: Callable[..., object], *arguments: Any) -> None:
        """Do not wait for it. If it fails, whatever is next asked of the worker raises its error."""
        with self._lock:
            self.finish()
            self.start()
            self._transfer(lambda: _send((function, arguments), self._process.stdin))
            self._is_busy = True

    def finish(self) -> Any:
        """Wait for what was begun, if anything, and give its result."""
        with self._lock:
            if not self._is_busy:
                return None
            self._is_busy = False
            result, error = self._transfer(lambda: pickle.load(self._process.stdout))
            if error:
                raise error
            return result

    def _transfer(self, action: Callable[[], Result]) -> Result:
        """Half a message would spoil all later ones, so any break ends the process."""
        try:
            return action()
        except BaseException as error:
            self.stop()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise UserError(
                    "a worker process was stopped, perhaps for lack of memory; run again"
                ) from error
            raise

    def stop(self) -> None:
        if self._process:
            process, self._process, self._is_busy = self._process, None, False
            with suppress(OSError), process:
                process.kill()


@contextmanager
def open_workers() -> Iterator[Callable[..., Any]]:
    """Gives a `call` that runs in a worker of the calling thread's own."""
    workers = defaultdict[int, Worker](Worker)
    try:
        yield lambda function, *arguments: workers[get_ident()].call(function, *arguments)
    finally:
        for worker in workers.values():
            worker.stop()


def _send(message: object, stream: Any) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


@tuned
def _serve() -> None:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(Exception):  # the first call meets it again, and reports it
        pickle.load(sys.stdin.buffer)()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            reply: tuple[Any, Exception | None] = function(*arguments), None
        except Exception as error:
            reply = None, error
        _send(reply, replies)


if __name__ == "__main__":
    _serve()
