"""What each further match costs `gazehouse ingest`, beside the baselines: `python -m benchmarks.ingest [MATCHES]`."""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import (
    Cost,
    cost_of,
    gazehouse,
    median_seconds,
    parse_floor,
    pymovements_fixations,
    write_full_size,
)
from gazehouse.home import Home

FEW = 5
REPEATS = 5


def ingest(source: Home, exports: list[Path], folder: Path) -> tuple[Home, Cost]:
    """Into a new home, with their game logs."""
    home = Home(folder / "home")
    shutil.rmtree(home.root, ignore_errors=True)
    for station in {export.parent.name for export in exports}:
        for folder_name in (station, f"game-logs/{station}"):
            shutil.copytree(source.inbox / folder_name, home.inbox / folder_name, copy_function=os.link)
    shutil.copy(source.root / "players.csv", home.root)
    return home, gazehouse(home, "ingest")


def main(many: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = Home(folder / "source")
        exports = write_full_size(source, many, seed=2027, has_logs=True)
        floors, costs = [], {count: [] for count in (FEW, many)}
        for _ in range(REPEATS):
            floors.append(parse_floor(exports[0]))
            for count, each in costs.items():
                home, cost = ingest(source, exports[:count], folder)
                each.append(cost)
        few_s, many_s = (statistics.median(cost.seconds for cost in each) for each in costs.values())
        peak = max(cost.peak_mb for cost in costs[many])
        print(f"{FEW} matches {few_s:.1f} s; {many} matches {many_s:.1f} s, {peak:.0f} MB")
        floor, each_s = statistics.median(floors), (many_s - few_s) / (many - FEW)
        peer = median_seconds(lambda: pymovements_fixations(exports[0], with_positions=True), 1)
        print(
            f"the parse floor: {floor * 1000:.0f} ms for {exports[0].stat().st_size / 1e6:.0f} MB; pymovements: {peer * 1000:.0f} ms"
        )
        print(
            f"each further match: {each_s * 1000:.0f} ms, {each_s / floor:.1f} times the floor, 1/{peer / each_s:.0f} of pymovements"
        )
        stored = sum(
            path.stat().st_size
            for path in home.root.rglob("*")
            if path.is_file() and home.inbox not in path.parents
        )
        print(f"on disk: 1/{sum(path.stat().st_size for path in exports) / stored:.1f} of the exports' size")
        importing = median_seconds(lambda: cost_of([sys.executable, "-c", "import dagster"]), 5)
        idle = median_seconds(lambda: gazehouse(home, "ingest"), 5)
        print(f"a night with nothing new: {idle:.2f} s, {idle / importing:.2f} times importing Dagster")
        for command in (["run", "--help"], ["status"], ["sql", "FROM players"]):
            print(f"{command}: {median_seconds(lambda command=command: gazehouse(home, *command), 5):.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
