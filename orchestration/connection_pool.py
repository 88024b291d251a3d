"""A pool of SQLite connections to the event logs of a home's Dagster instance."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, event

from gazehouse.home import Home


class _PooledConnection(sqlite3.Connection):
    def __init__(self, path: Path, options: dict[str, Any], idle: list["_PooledConnection"]) -> None:
        super().__init__(path, **{**options, "check_same_thread": False})
        self._cursors, self._idle = list[sqlite3.Cursor](), idle
        # With a write-ahead log, a power cut can then lose the last events, but damages nothing.
        self.execute("PRAGMA synchronous = NORMAL")

    def cursor(self, *arguments: Any, **options: Any) -> Any:
        self._cursors.append(super().cursor(*arguments, **options))
        return self._cursors[-1]

    def close(self) -> None:
        """Stay open, with no lock: SQLAlchemy has ended the transaction, but a half-read cursor would keep its snapshot."""
        while self._cursors:
            self._cursors.pop().close()
        self._idle.append(self)


@contextmanager
def pooled_connections(home: Home) -> Iterator[None]:
    """Reuse the connections to the event logs, through SQLAlchemy's hook for supplying them.

    Dagster connects anew for each event, and each time SQLite reads the schema, makes a write-ahead log,
    checkpoints it and deletes it. Each event is still committed at once. A connection has one user at a time,
    since Dagster opens a second within a transaction, and closing that would roll the first back.
    """
    logs, idle = home.dagster.resolve() / "history/runs", defaultdict[int, list[_PooledConnection]](list)
    resolved = cache(lambda name: Path(name).resolve())

    def connect(_dialect: object, _record: object, arguments: list[str], options: dict[str, Any]) -> Any:
        # Windows could not erase or prune a log that is open.
        if os.name == "nt" or not arguments or (path := resolved(arguments[0])).parent != logs:
            return None
        try:
            own = idle[path.stat().st_ino]  # `erase_history` replaces the files
        except FileNotFoundError:
            return None
        try:
            return own.pop()
        except IndexError:
            return _PooledConnection(path, options, own)

    event.listen(Engine, "do_connect", connect)
    try:
        yield
    finally:
        event.remove(Engine, "do_connect", connect)
        for connection in (each for own in idle.values() for each in own):
            sqlite3.Connection.close(connection)
