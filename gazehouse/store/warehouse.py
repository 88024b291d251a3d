"""One run's hold on a home: its lock, working database, lake and workers."""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import duckdb
from filelock import FileLock, Timeout

from gazehouse.errors import UserError
from gazehouse.home import Home
from gazehouse.progress import Progress, silently
from gazehouse.roster.cells import name_key
from gazehouse.settings import Settings, load_settings
from gazehouse.store.database import Database
from gazehouse.store.lake import Lake
from gazehouse.store.published import DUCKDB_CONFIG
from gazehouse.tables.catalog import LAGGING_TABLES, MODEL_SCORES_SQL, TABLES

MAX_THREADS = 4
"""Each holds a recording in memory, and Polars spreads its own work over every core anyway."""
DUCKDB_MEMORY = "512MB"


@dataclass(frozen=True)
class Rerun:
    """What a run is to do again, beside whatever is out of date."""

    recordings: tuple[str, ...] = ()
    players: tuple[str, ...] = ()
    force: bool = False
    """Everything, when no recordings or players are chosen."""
    reapply: bool = False
    """Take the roster as it stands for the chosen players, or for all, and forget what it said before."""


class Warehouse:
    """The lock is taken when the working database is first needed, and held until `release`."""

    def __init__(
        self,
        home: Home,
        rerun: Rerun = Rerun(),
        progress: Progress = silently,
        say: Callable[[str], None] = lambda _: None,
        on_lock: Callable[[], None] = lambda: None,
    ) -> None:
        self.home, self.lake, self.progress, self.say = home, Lake(home.lake), progress, say
        self.rerun, self._on_lock = rerun, on_lock
        self._lock = FileLock(home.run_lock, thread_local=False)
        self._database: Database | None = None
        self._workers = ExitStack()
        self.has_more_to_try = False
        """Whether a file failed for a passing reason, so that the next night must not count as idle."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._workers.close()
        finally:
            self.release()

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.home.settings)

    @cached_property
    def executor(self) -> Executor:
        if address := self.settings.compute.dask_scheduler:
            return self._cluster(address)
        threads = ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1))
        self._workers.callback(threads.shutdown, cancel_futures=True)
        return threads

    @property
    def database(self) -> Database:
        if self._database is None:
            self.lock()
            try:
                config = {**DUCKDB_CONFIG, "memory_limit": DUCKDB_MEMORY}
                self._database = Database(duckdb.connect(str(self.home.working_database), config=config))
                self._database.declare(TABLES, {"model_scores": MODEL_SCORES_SQL})
                self.restore_lagging_tables()
            except (duckdb.IOException, duckdb.SerializationException, duckdb.InternalException) as error:
                if "space" in str(error):
                    raise
                raise UserError(
                    f"{self.home.working_database} cannot be opened; run `gazehouse rebuild`"
                ) from error
        return self._database

    def chosen_recordings(self) -> set[str]:
        """The recordings that this run must compute again though they are up to date."""
        rerun = self.rerun
        if not (rerun.force or rerun.recordings or rerun.players):
            return set()
        rows = self.database.rows("SELECT recording_id, player_id FROM recordings")
        players = {name_key(name) for name in rerun.players}
        if unknown := (set(rerun.recordings) - {row[0] for row in rows}) | (
            players - {name_key(row[1]) for row in rows}
        ):
            raise UserError(
                f"{min(unknown)!r} is not a recording_id or player_id in the recordings table; check its spelling"
            )
        is_all = not (rerun.recordings or rerun.players)
        return {
            key for key, player in rows if is_all or key in rerun.recordings or name_key(player) in players
        }

    def restore_lagging_tables(self) -> None:
        """A model or study whose rows failed their checks goes back to its last good ones, and holds up nothing."""
        states = self.database.states()
        for table in LAGGING_TABLES:
            if not states[table.name].is_audited:
                self.database.restore_last_audited(table)

    def lock(self) -> None:
        if self._lock.is_locked:
            return
        self.home.work.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            self.say("Another run is using this home; waiting for it to finish.")
            self._lock.acquire()
        self.lake.check_format()
        self._on_lock()

    def close_database(self) -> None:
        """Committed rows stay in the write-ahead log until this."""
        if self._database is not None:
            database, self._database = self._database, None
            database.connection.close()

    def discard_database(self) -> None:
        """Start afresh: the next run builds every table from the lake."""
        self.lock()
        self.close_database()
        for path in self.home.work.glob(f"{self.home.working_database.name}*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def release(self) -> None:
        try:
            self.close_database()
        finally:
            self._lock.release(force=True)

    def _cluster(self, address: str) -> Executor:
        try:
            from distributed import Client
        except ImportError:
            raise UserError(
                'gazehouse.toml names a dask_scheduler, but Dask is not installed; run `pip install ".[dask]"`'
            ) from None
        try:
            client = self._workers.enter_context(Client(address, timeout=15, set_as_default=False))
        except (OSError, ValueError):
            raise UserError(
                f"gazehouse.toml: the dask_scheduler at {address} does not answer; start it, or remove the setting"
            ) from None
        executor: Executor = client.get_executor(pure=False, retries=2)
        return executor
