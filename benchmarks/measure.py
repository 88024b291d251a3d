"""What the benchmarks share: timing, running the command line, and full-size matches."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl
import psutil

from gazehouse.home import Home
from gazehouse.simulate.cohort import Cohort
from gazehouse.simulate.homes import write_cohort

POSITION_COLUMNS = ["RecordingTimestamp", "GazePointX (ADCSpx)", "GazePointY (ADCSpx)"]
FILTER_COLUMNS = [
    *POSITION_COLUMNS,
    "EyeTrackerTimestamp",
    *(f"Validity{eye}" for eye in ("Left", "Right")),
    *(
        f"GazePoint{eye}{axis} (ADCS{unit})"
        for eye in ("Left", "Right")
        for axis in "XY"
        for unit in ("px", "mm")
    ),
    *(f"EyePos{eye}{axis} (ADCSmm)" for eye in ("Left", "Right") for axis in "XYZ"),
]
GAZEHOUSE = [sys.executable, "-m", "orchestration"]


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def median_seconds(work: Callable[[], object], repeats: int = 9) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cost_of(command: list[str]) -> Cost:
    """A command's wall time, and the peak memory of all its processes together, read ten times a second."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process, ThreadPoolExecutor(1) as thread:
        ended = thread.submit(lambda: (process.wait(), time.perf_counter()))
        while not wait([ended], timeout=0.1).done:
            with suppress(psutil.NoSuchProcess):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(each.memory_info().rss for each in family))
    exit_code, end = ended.result()
    if exit_code:
        raise subprocess.CalledProcessError(exit_code, command)
    return Cost(end - start, peak / 2**20)


def gazehouse(home: Home, *arguments: str) -> Cost:
    return cost_of([*GAZEHOUSE, *arguments, "--home", str(home.root)])


def write_full_size(home: Home, matches: int, seed: int, has_logs: bool = False) -> list[Path]:
    """Simulated matches of 40 minutes at 60 Hz, in Studio's 82 columns; five a player."""
    games = {"has_games": has_logs, "has_logs": has_logs}
    write_cohort(home, Cohort(matches // 5, 5, 40, dialect="studio", is_full=True, seed=seed, **games))
    os.sync()
    return sorted(home.inbox.rglob("*.tsv"))


def parse_floor(export: Path) -> float:
    """The time that Polars takes to read the 20 columns that a filter can use."""
    return median_seconds(lambda: pl.read_csv(export, separator="\t", columns=FILTER_COLUMNS), 15)


def pymovements_fixations(export: Path, with_positions: bool) -> object:
    import pymovements as pm

    experiment = pm.Experiment(1920, 1080, 53.1, 29.9, 65, origin="upper left", sampling_rate=60)
    samples = pl.read_csv(export, separator="\t", columns=POSITION_COLUMNS)
    gaze = pm.Gaze(
        samples,
        experiment,
        time_column=POSITION_COLUMNS[0],
        time_unit="ms",
        pixel_columns=POSITION_COLUMNS[1:],
    )
    gaze.pix2deg()
    gaze.pos2vel("preceding")
    gaze.detect("ivt", velocity_threshold=30, minimum_duration=60)
    if with_positions:
        gaze.compute_event_properties(("location", {"position_column": "pixel"}))
    return gaze.events
