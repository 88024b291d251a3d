"""The process that Great Expectations runs in, so that a run need not wait for its import or its Data Docs.

It lasts as long as this one: it ends when its input closes, as after a kill. The standard library's pools
outlive a kill, and run the main script again.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from threading import RLock
from typing import Any, TypeVar

from gazehouse.errors import UserError
from gazehouse.interpreter import run_tuned

Result = TypeVar("Result")


class Worker:
    def __init__(self) -> None:
        self._process: Any = None
        self._is_busy, self._lock = False, RLock()
        atexit.register(self._stop)

    def start(self) -> None:
        """Unless it is running. It takes seconds to be ready, so the sooner the better."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._stop()
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                )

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
            self._stop()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                cause = (
                    "the process that checks the tables was stopped, perhaps for lack of memory; run again"
                )
                raise UserError(cause) from error
            raise

    def _stop(self) -> None:
        if self._process:
            process, self._process, self._is_busy = self._process, None, False
            with suppress(OSError), process:
                process.kill()


def _send(message: object, stream: Any) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def _serve() -> None:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(Exception):  # the first call meets it again, and reports it
        import_module("expectations.validation").batch_definition()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            reply: tuple[Any, Exception | None] = function(*arguments), None
        except Exception as error:
            reply = None, error
        _send(reply, replies)


WORKER = Worker()

if __name__ == "__main__":
    run_tuned(_serve)
