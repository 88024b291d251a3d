"""`gazehouse ingest`, `run` and `study`: the Dagster jobs, executed in this process."""

import contextlib
import re
from collections.abc import Sequence
from typing import Any

from assets.idle import is_idle
from expectations.validation import WORKER
from gazehouse.errors import DISK_FULL_ADVICE, UserError
from gazehouse.home import Home
from gazehouse.interpreter import tuned
from gazehouse.store.status import INTERRUPTED
from gazehouse.tables.catalog import SCORE_TABLES, STUDY_TABLES


def run_job(home: Home, job: str, **rerun: Any) -> None:
    rerun = {name: value for name, value in rerun.items() if value}
    if not rerun and is_idle(home, job):
        print("Nothing has changed since the last run; `gazehouse status` shows what needs attention.")
        return
    execute(home, job, **rerun)
    print_outcome(home)


def run_fetch(home: Home) -> None:
    from gazehouse.ingest.fetching import Fetches
    from gazehouse.ingest.stored_games import FETCHED
    from gazehouse.settings import load_settings
    from gazehouse.store.lake import Lake

    if not load_settings(home.settings).opendota.fetch:
        raise UserError(
            "fetching is off, as it sends ids to a third party; set fetch = true under [opendota]"
        )
    execute(home, "fetch")
    state = Lake(home.lake).read(FETCHED, Fetches)
    if state.problem:
        raise UserError(f"OpenDota: {state.problem}")
    print(
        f"Fetched what OpenDota's limits allow, which leave {state.unsent_count:,} for later; `gazehouse run` publishes it."
    )


def print_outcome(home: Home) -> None:
    from gazehouse.store.published import open_published
    from orchestration.commands.status import print_summary

    if home.pending.exists():
        return
    print(f"Published {home.published}")
    # Nothing new may have been published, and a notebook may hold the old file; the run has still succeeded.
    with contextlib.suppress(UserError), open_published(home) as connection:
        print_summary(home, connection)


def run_studies(home: Home, name: str | None, force: bool) -> None:
    from gazehouse.store.published import open_published
    from gazehouse.store.publishing import latest_publication
    from orchestration.commands.printing import plain, print_table

    if name is not None and name not in STUDY_TABLES:
        raise UserError(f"there is no study {name!r}; choose from {', '.join(STUDY_TABLES)}")
    try:
        with latest_publication(home):
            pass
    except UserError:
        execute(home, "ingest")
    tables = [table for study, tables in STUDY_TABLES.items() if name in (None, study) for table in tables]
    execute(home, "studies", [table.name for table in tables], force=force)
    with open_published(home) as connection:
        for table in (table for table in tables if table in SCORE_TABLES):
            columns = ["model", "measure", "protocol", "value", "baseline_value", "p_value"]
            rows = connection.execute(
                f"SELECT {', '.join(columns)}, note, is_simulated FROM {table.name} ORDER BY ALL"
            ).fetchall()
            print(f"\n{table.name}{' (simulated gaze)' * any(row[-1] for row in rows)}")
            print_table(columns, (row[:-2] for row in rows))
            for note in dict.fromkeys(
                part for row in rows if row[-2] for part in re.split(r"(?<=\.) (?=[A-Z])", row[-2])
            ):
                print(f"Note: {plain(note)}")


@tuned
def execute(home: Home, job_name: str, assets: Sequence[str] = (), **rerun: Any) -> None:
    """Run a job, or some of its assets, and raise the cause if it fails."""
    if job_name != "fetch":
        WORKER.start()
    import dagster as dg

    from orchestration.instance import open_instance
    from orchestration.jobs import pipeline

    config = {
        "resources": {"warehouse": {"config": {"home": str(home.root), **rerun}}},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    try:
        with open_instance(home) as instance:
            result = pipeline.resolve_job_def(job_name).execute_in_process(
                config,
                instance=instance,
                asset_selection=list(map(dg.AssetKey, assets)) or None,
                raise_on_error=False,
            )
    except Exception as error:
        # Dagster's own SQLite files are often the first to meet a full disk, and they report only an I/O error.
        if home.is_on_full_disk():
            raise UserError(DISK_FULL_ADVICE) from error
        raise
    if result.success:
        return
    for event in result.all_events:
        if event.is_step_failure and (failure := event.step_failure_data.user_failure_data):
            raise UserError(failure.description)
        if event.is_resource_init_failure and not home.is_on_full_disk():
            raise UserError(f"the run could not start; `gazehouse ui` has the log of run {result.run_id}")
    raise UserError(DISK_FULL_ADVICE if home.is_on_full_disk() else INTERRUPTED)
