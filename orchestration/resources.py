"""The one resource: the home, and what a run is to compute again in it."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import Field

from assets.graph import JOB_ASSETS, JOB_STEPS, STEPS
from assets.run import Rerun, Run
from expectations.validation import WORKER
from gazehouse.home import Home
from orchestration.connection_pool import pooled_connections
from orchestration.erasure import finish_erasure
from orchestration.history import own_run
from orchestration.priority import LOW_PRIORITY, lower_priority


class WarehouseResource(dg.ConfigurableResource[Run]):
    """A whole job computes what is out of date. Chosen assets, recordings or players are computed again."""

    home: str = Field(default="", description="The home; GAZEHOUSE_HOME or ./warehouse if left empty.")
    recordings: list[str] = Field(
        default=[], description="The recording_id of each recording to compute again."
    )
    players: list[str] = Field(
        default=[], description="The players whose recordings are to be computed again."
    )
    force: bool | None = Field(
        default=None,
        description="Compute again even what is up to date. By default true for chosen assets, and false for a whole job.",
    )

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.instance and context.run
        if LOW_PRIORITY in context.run.tags:
            lower_priority()
        home, assets = Home.locate(self.home), assets_of(context.run)
        # A resumed run counts as the selection of the run that failed, not of the steps that are left.
        is_resumed = any(tag.endswith("resume_retry") for tag in context.run.tags)
        first = context.instance.get_run_by_id(context.run.root_run_id or "") if is_resumed else None
        is_whole_job = assets_of(first or context.run) in (
            *JOB_ASSETS.values(),
            set().union(*JOB_ASSETS.values()),
        )
        is_narrowed = bool(self.recordings or self.players)
        is_forced = is_narrowed or (not is_whole_job if self.force is None else self.force)
        rerun = Rerun(tuple(self.recordings), tuple(self.players), is_forced)
        job = next(
            (job for job in ("nightly", "ingest") if JOB_ASSETS[job] <= assets and not is_narrowed), None
        )
        if job:
            WORKER.start()
        with (
            pooled_connections(home),  # a run from the UI or a schedule has not opened the instance itself
            own_run(context.instance, home, context.run.run_id),
            Run(home, rerun, job, finish_erasure) as run,
        ):
            yield run


def assets_of(run: dg.DagsterRun) -> set[str]:
    """Those that a run will materialise, however it was launched."""
    steps = JOB_STEPS.get(run.job_name, STEPS)
    names = {
        name
        for step in steps
        if step.name in (run.step_keys_to_execute or [step.name])
        for name in step.inputs
    }
    if not (run.asset_selection or run.asset_check_selection):
        return names
    return names & {key.to_user_string() for key in run.asset_selection or ()}
