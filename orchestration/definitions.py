"""What `workspace.yaml` and `gazehouse ui` load."""

import dagster as dg

from gazehouse.home import Home
from orchestration import jobs, schedules

defs = dg.Definitions.merge(
    jobs.pipeline,
    dg.Definitions(
        schedules=schedules.build_schedules(Home.locate()), sensors=[schedules.finish_publication]
    ),
)
