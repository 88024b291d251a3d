"""The UI, Python and the other commands on a home that `benchmarks.scale` kept: `python -m benchmarks.interfaces HOME`."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.installation import served
from benchmarks.measure import GAZEHOUSE, gazehouse, median_seconds
from benchmarks.scale import ONE_MATCH, add_night
from gazehouse import analyse_export, open_warehouse
from gazehouse.home import Home

_LAUNCH = """mutation { launchRun(executionParams: {selector: {
    repositoryLocationName: "gazehouse", repositoryName: "__repository__", jobName: "nightly"
}}) { ... on LaunchRunSuccess { run { id } } } }"""
_STATUS = '{ runOrError(runId: "%s") { ... on Run { status startTime endTime } } }'


def launches(home: Home) -> None:
    with served([*GAZEHOUSE, "ui", "--home", home.root], Path.cwd()) as ask:
        times = []
        for _ in range(3):
            add_night(home, ONE_MATCH)
            start, run_id = time.time(), ask(_LAUNCH)["launchRun"]["run"]["id"]
            while not (run := ask(_STATUS % run_id)["runOrError"])["endTime"]:
                time.sleep(1)
            assert run["status"] == "SUCCESS", run
            times.append((run["endTime"] - start, run["endTime"] - run["startTime"]))
    whole_s, own_s = map(statistics.median, zip(*times, strict=True))
    print(
        f"one new match, launched in the UI: {whole_s:.1f} s, and {own_s:.1f} s after Dagster has started the run"
    )


def main(home: Home) -> None:
    launches(home)
    export = max(home.inbox.rglob("*.tsv"), key=lambda path: path.stat().st_size)
    for command in ("inspect", "score"):
        print(f"{command}: {gazehouse(home, command, str(export)).seconds:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        cost = gazehouse(home, "export", folder)
        print(f"export: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB")
    print(f"analyse_export: {median_seconds(lambda: analyse_export(export), 3):.2f} s")
    with open_warehouse(home.root) as warehouse:
        longest = warehouse.sql("SELECT arg_max(recording_id, valid_minutes) FROM recordings").item()
        print(f"samples: {median_seconds(lambda: warehouse.samples(longest), 3):.2f} s")
        print(f"labelled_matches: {median_seconds(warehouse.labelled_matches, 3):.2f} s")


if __name__ == "__main__":
    main(Home(Path(sys.argv[1]).resolve()))
