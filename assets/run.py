"""What the steps of one run share, and what the run means for the home's status."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property

import dagster as dg

from assets.idle import home_fingerprint, inputs_fingerprint
from assets.logs import ProgressLog, say
from expectations.audit import audit
from expectations.validation import WORKER
from gazehouse.errors import DISK_FULL_ADVICE, UserError, describe_os_error, is_disk_full
from gazehouse.home import Home
from gazehouse.ingest.migration import migrate
from gazehouse.roster.cells import name_key
from gazehouse.settings import Settings, load_settings
from gazehouse.store.database import Database
from gazehouse.store.lake import Lake
from gazehouse.store.publishing import out_of_step
from gazehouse.store.status import Status
from gazehouse.store.warehouse import Warehouse
from gazehouse.studies.runner import stored_results
from gazehouse.tables.catalog import STUDY_TABLES
from gazehouse.tables.declaration import Table
from gazehouse.timestamps import now
from gazehouse.workers import open_executor


@dataclass(frozen=True)
class Rerun:
    """What a run is to compute again, beside whatever is out of date."""

    recordings: tuple[str, ...] = ()
    players: tuple[str, ...] = ()
    is_forced: bool = False
    """Each of the run's assets, for the chosen recordings and players, or for all."""

    def recording_ids(self, database: Database) -> set[str]:
        rows = database.rows("SELECT recording_id, player_id FROM recordings") if self.is_forced else []
        players = {name_key(name): name for name in self.players}
        known = {name_key(value) for row in rows for value in row}
        if unknown := [name for name in (*self.recordings, *players.values()) if name_key(name) not in known]:
            raise UserError(
                f"{min(unknown)!r} is not a recording_id or player_id in the recordings table; check its spelling"
            )
        return {
            key
            for key, player in rows
            if self.is_everything or key in map(name_key, self.recordings) or name_key(player) in players
        }

    @property
    def is_everything(self) -> bool:
        return self.is_forced and not (self.recordings or self.players)


class Run(ExitStack):
    """`job` is `ingest` or `nightly` if the run is the whole of it, and so can fail it in the status."""

    def __init__(
        self, home: Home, rerun: Rerun, job: str | None, on_lock: Callable[[Warehouse], None]
    ) -> None:
        super().__init__()
        self.home, self.lake, self.rerun, self._job = home, Lake(home.lake), rerun, job
        self.warehouse = self.enter_context(Warehouse(home, say))
        self.callback(WORKER.finish)
        self.progress = ProgressLog()
        self.started_at, self._on_lock = "", on_lock
        self.set_aside: dict[str, str] = {}
        """The recordings that a step has failed on, with the reason."""
        self.inputs: str | None = None
        """Their fingerprint as the run began; none if the next run has work to do even so."""

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.home.settings)

    @cached_property
    def executor(self) -> Executor:
        return self.enter_context(open_executor(self.settings.compute.dask_scheduler, waits_for_disk=True))

    @property
    def database(self) -> Database:
        self.start()
        return self.warehouse.database

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Log a step's progress, and give its failure one line that the UI, the command and the status all show."""
        try:
            with self.progress.of_step(name):
                yield
        except Exception as error:
            if isinstance(error, UserError):
                cause = str(error)
            elif is_disk_full(error) or self.home.is_on_full_disk():
                cause = DISK_FULL_ADVICE
            elif isinstance(error, PermissionError):
                cause = describe_os_error(error)
            else:
                cause = f"{name} failed: {error!r:.300}"
            status = Status.of(self.home)
            if self._job and self.started_at and not status[self._job].error:
                status[self._job].error = cause
                with suppress(OSError):  # on a full disk, a job that never finished tells the same
                    status.save(self.home)
            raise dg.Failure(cause) from error

    def record_up_to_date(self, job: str, tables: Sequence[Table]) -> None:
        """Date the job by the oldest of its tables. They must be published."""
        if out_of_step(self.database, tables):
            return
        states, status = self.database.states(), Status.of(self.home)
        checked_at = min(states[table.name].checked_at for table in tables)
        status[job].checked_at = max(status[job].checked_at, checked_at)
        status.stale_after_hours = self.settings.schedule.stale_after_hours
        if self.inputs and checked_at == self.started_at:
            status[job].fingerprint = home_fingerprint(self.home, job, self.inputs)
        status.save(self.home)

    def start(self) -> None:
        """Take the lock, unless this run has it."""
        if self.started_at:
            return
        self.warehouse.lock()
        self._on_lock(self.warehouse)
        self.started_at, status = now().isoformat(), Status.of(self.home)
        status.ingest.fingerprint = status.nightly.fingerprint = ""
        if self._job:
            status[self._job].started_at, status[self._job].error = self.started_at, None
        status.save(self.home)
        self.inputs = inputs_fingerprint(self.home)
        migrate(self.home, self.settings, say)
        # A new working database takes the studies' last results from the lake, without running them.
        database = self.warehouse.database
        states = database.states()
        for name, tables in STUDY_TABLES.items():
            if not any(states[table.name].version for table in tables) and (
                results := stored_results(self.home, name)
            ):
                for table in tables:
                    database.replace(table, results[table.name])
                    audit(database, self.home, table)
