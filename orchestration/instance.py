"""The Dagster instance that lives in a home, and the housekeeping that Dagster leaves undone."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from gazehouse.home import Home
from gazehouse.store.atomic import write_atomically

KEPT_RUNS = 100
_STARTING_S = 120
_NOT_HISTORY = (
    "alembic_version",
    "secondary_indexes",
    "instance_info",
    "jobs",
    "instigators",
    "sqlite_sequence",
)
_CONFIG = """\
telemetry:
  enabled: false
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days: 2
"""


def instance_folder(home: Home) -> Path:
    if not (home.dagster / "dagster.yaml").exists():
        # Built aside and renamed, as a kill while Dagster creates its tables leaves them unusable.
        home.work.mkdir(parents=True, exist_ok=True)
        with FileLock(home.work / "instance.lock"):
            if not (home.dagster / "dagster.yaml").exists():
                draft = home.work / "dagster-draft"
                for folder in (draft, home.dagster):
                    shutil.rmtree(folder, ignore_errors=True)
                write_atomically(draft / "dagster.yaml", _CONFIG)
                with dg.DagsterInstance.from_config(str(draft)) as instance:
                    _ = instance.run_storage, instance.event_log_storage, instance.schedule_storage
                draft.rename(home.dagster)
    return home.dagster


def open_instance(home: Home) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(instance_folder(home)))


def erase_history(home: Home) -> None:
    """Runs keep previews of rows, and SQLite keeps deleted ones in its files, so the files are emptied in place.

    A UI that is running holds them open, and carries on.
    """
    history = home.dagster / "history"
    for path in history.glob("runs/*-*.db*"):
        path.unlink()
    for path in [*history.glob("**/*.db"), *home.dagster.glob("schedules/*.db")]:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            for (table,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall():
                if table not in _NOT_HISTORY:
                    database.execute(f'DELETE FROM "{table}"')
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def sign_of_life(home: Home, run_id: str) -> FileLock:
    """A lock that a run holds while it lives, and that the system frees if it is killed."""
    return FileLock(home.work / "runs" / f"{run_id}.lock", thread_local=False)


def tidy_runs(instance: dg.DagsterInstance, home: Home, own_run_id: str) -> None:
    """Fail the runs that a kill left started, and drop the oldest history."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        run = record.dagster_run
        life = sign_of_life(home, run.run_id)
        is_starting = (
            not Path(life.lock_file).exists() and time.time() - (record.start_time or 0) < _STARTING_S
        )
        if run.run_id == own_run_id or is_starting:
            continue
        try:
            with life.acquire(timeout=0):
                instance.report_run_failed(run, "Its process ended without finishing it.")
        except Timeout:
            continue
        Path(life.lock_file).unlink(missing_ok=True)
    for run_id in instance.get_run_ids()[KEPT_RUNS:]:
        instance.delete_run(run_id)
        # Dagster empties a deleted run's own database, but leaves the file.
        for path in (home.dagster / "history" / "runs").glob(f"{run_id}.db*"):
            path.unlink(missing_ok=True)
