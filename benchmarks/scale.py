"""Gazehouse at a year's size: `python -m benchmarks.scale night|academy|duplicates|memory|file [COUNT [FOLDER]]`.

A folder that is named keeps its homes, so that another run need not build them.
"""

import os
import shutil
import statistics
import sys
import tempfile
from dataclasses import replace
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

import numpy as np

from benchmarks.large_home import COHORT, build_large_home
from benchmarks.measure import cost_of, gazehouse, median_seconds, write_full_size
from gazehouse.exports import Facts
from gazehouse.home import Home
from gazehouse.ingest.identity import probes_of
from gazehouse.ingest.probe_index import ProbeIndex
from gazehouse.ingest.records import Export, Samples
from gazehouse.simulate.cohort import Cohort
from gazehouse.simulate.homes import write_cohort

IMPORTS = "import dagster, duckdb, polars, great_expectations, sklearn.base"
ONE_MATCH = Cohort(1, 1, 40, dialect="studio", is_full=True, has_logs=True)


def add_night(home: Home, cohort: Cohort) -> None:
    """Put a cohort's exports and logs in the inbox, as of a day on which nobody there has played."""
    night = sum(1 for _ in home.inbox.glob("pc1/*.tsv")) + 1
    with tempfile.TemporaryDirectory() as folder:
        new = Home(Path(folder))
        write_cohort(new, replace(cohort, seed=1000 + night, last_day=date(2030, 1, 1) + timedelta(night)))
        for path in list(new.inbox.rglob("*.jsonl")):
            path.write_text(path.read_text().replace('"match_id":9', f'"match_id":{10 + night}'))
            path.rename(path.with_stem(f"{night}-{path.stem}"))
        shutil.copytree(new.inbox, home.inbox, dirs_exist_ok=True)
    os.sync()


def night(folder: Path, count: int = 100) -> None:
    if not (home := Home(folder / str(count))).published.exists():
        build_large_home(home, count)
    runs, imports = [], []
    for _ in range(5):
        add_night(home, ONE_MATCH)
        runs.append(gazehouse(home, "run").seconds)
        imports.append(cost_of([sys.executable, "-c", IMPORTS]).seconds)
    run_s, import_s = map(statistics.median, (runs, imports))
    print(f"one new match: {run_s:.1f} s, {run_s / import_s:.2f} times the imports' {import_s:.1f} s")


def academy(folder: Path, count: int = 30_000) -> None:
    for size in (100, count):
        if not (home := Home(folder / str(size))).published.exists():
            build_large_home(home, size)
        add_night(home, replace(COHORT, players=10, matches=2))
        cost, size_mb = gazehouse(home, "run"), home.published.stat().st_size / 1e6
        print(
            f"20 into {size}: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB; the database is {size_mb:.0f} MB"
        )
    print(
        f"nothing new: {gazehouse(home, 'run').seconds:.2f} s; status: {gazehouse(home, 'status').seconds:.2f} s"
    )
    for path in sorted(files("gazehouse.sql").joinpath("examples").iterdir(), key=str):
        query = " " + path.read_text("utf-8")
        print(f"{path.name}: {median_seconds(lambda query=query: gazehouse(home, 'sql', query), 3):.2f} s")


def duplicates(_: Path) -> None:
    rng, times = np.random.default_rng(0), np.arange(144_000) * 1000 / 60

    def recording(number: int, rows: slice = slice(None)) -> tuple[Samples, np.ndarray]:
        points = np.column_stack(
            [times[rows], rng.normal((960, 500), (350, 200), (len(times[rows]), 2)).round()]
        )
        span = {
            "first_ms": 0,
            "last_ms": times[-1],
            "sample_count": len(times),
            "size_bytes": 0,
            "column_count": 3,
        }
        facts = Facts(dialect="", participant=f"p{number % 40}", name=str(number))
        return Samples(file="", signature=str(number), probes=probes_of(points), facts=facts, **span), points

    for count in (100, 1000, 10_000, 30_000):
        stored = (recording(number, slice(number % 1000, None, 1000))[0] for number in range(count))
        index = ProbeIndex(
            {
                each.signature: Export.model_construct(export_id=each.signature, samples=each)
                for each in stored
            }
        )
        new = recording(-1)
        print(
            f"{count} stored: {1000 * median_seconds(lambda index=index, new=new: list(index.candidates(*new))):.1f} ms a recording"
        )


def memory(folder: Path, count: int = 500) -> None:
    write_full_size(home := Home(folder / "many"), count, seed=3)
    cost = gazehouse(home, "ingest")
    print(f"{count} matches: {cost.seconds:.0f} s, {cost.peak_mb:.0f} MB")


def file(folder: Path, count: int = 50) -> None:
    exports, home = write_full_size(Home(folder / "parts"), count, seed=4), Home(folder / "one")
    home.inbox.mkdir(parents=True)
    with (joined := home.inbox / "all.tsv").open("wb") as output:
        for number, export in enumerate(exports):
            output.write(export.read_bytes().partition(b"\n")[2] if number else export.read_bytes())
    cost = gazehouse(home, "ingest")
    print(
        f"one file of {count} recordings, {joined.stat().st_size / 1e9:.1f} GB: {cost.seconds:.0f} s, {cost.peak_mb:.0f} MB"
    )


if __name__ == "__main__":
    name, *more = sys.argv[1:] or ["academy"]
    with tempfile.TemporaryDirectory() as scratch:
        part = {each.__name__: each for each in (night, academy, duplicates, memory, file)}[name]
        part(Path(more[1] if more[1:] else scratch), *map(int, more[:1]))
