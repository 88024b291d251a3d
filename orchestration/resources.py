"""The one resource: a run's hold on the home."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from pydantic import Field

from gazehouse.home import Home
from gazehouse.progress import progress_bar
from gazehouse.store.warehouse import Rerun, Warehouse
from orchestration.instance import sign_of_life, tidy_runs
from orchestration.outcome import RunRecorder


class WarehouseResource(dg.ConfigurableResource[Warehouse]):
    """Whatever is out of date is always computed. Choose recordings or players here to compute them again too."""

    home: str = Field(default="", description="The home; GAZEHOUSE_HOME or ./warehouse if left empty.")
    recordings: list[str] = Field(
        default=[], description="The recording_id of each recording to compute again."
    )
    players: list[str] = Field(
        default=[], description="The players whose recordings are to be computed again."
    )
    force: bool = Field(default=False, description="Compute every recording again, if none is chosen.")
    reapply: bool = Field(
        default=False,
        description="Apply today's roster to the chosen players' earlier recordings, or to everyone's.",
    )

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Warehouse]:
        home, instance, run = Home.locate(self.home), context.instance, context.run
        assert instance and run and context.log
        log = context.log
        rerun = Rerun(tuple(self.recordings), tuple(self.players), self.force, self.reapply)
        recorder = RunRecorder(home, instance, run)

        def say(message: str) -> None:
            log.info(message)
            print(message, file=sys.stderr)

        def on_lock() -> None:
            tidy_runs(instance, home, run.run_id)
            recorder.begin()

        life = sign_of_life(home, run.run_id)
        with life, Warehouse(home, rerun, progress_bar, say, on_lock) as warehouse:
            try:
                yield warehouse
            finally:
                warehouse.close_database()
                recorder.end(warehouse)
        Path(life.lock_file).unlink(missing_ok=True)
