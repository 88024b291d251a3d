"""`kill -9` at random points of `forget`: `python -m benchmarks.forget_kills [COUNT] [SEED]`.

After each, the next command must leave no trace of the player, and everyone else's rows as they were.
A kill before the erasure was stored has changed nothing, and `forget` is then run again, as its user would.
"""

import contextlib
import io
import random
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.kills import seconds_until_killed
from gazehouse.home import Home
from gazehouse.simulate.cohort import Cohort
from gazehouse.simulate.homes import write_cohort
from gazehouse.store.published import open_published
from gazehouse.tables.catalog import INGEST_TABLES
from orchestration.cli import app
from tests.traces import traces_in

PLAYER = "simulated-02"


def command(home: Home, *arguments: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        app([*arguments, "--home", str(home.root)])


def others_rows(home: Home) -> dict[str, list]:
    others = f"recording_id IN (SELECT recording_id FROM recordings WHERE player_id != '{PLAYER}')"
    tables = [
        table.name
        for table in INGEST_TABLES
        if "recording_id" in table.column_names and table.name != "recording_plans"
    ]
    with open_published(home) as connection:
        return {
            name: connection.execute(
                f"SELECT count(*), sum(hash(t)) FROM {name} AS t WHERE {others}"
            ).fetchall()
            for name in tables
        }


def main(count: int, seed: int) -> None:
    chance, repeated = random.Random(seed), 0
    with tempfile.TemporaryDirectory() as name:
        home, kept = Home(Path(name) / "home"), Path(name) / "kept"

        def run(*arguments: str, kill_after_s: float | None = None) -> float:
            return seconds_until_killed(partial(command, home, *arguments), kill_after_s)

        write_cohort(home, Cohort(players=4, matches=1, minutes=5.5, seed=seed))
        run("run")
        shutil.copytree(home.root, kept)
        before = others_rows(home)
        with open_published(home) as connection:
            own = connection.execute(
                "SELECT recording_id, samples_file FROM recording_plans WHERE player_id = ?", [PLAYER]
            ).fetchall()
        length_s = run("forget", PLAYER)
        for number in range(count):
            shutil.rmtree(home.root)
            shutil.copytree(kept, home.root)
            # Cubed, so that many land in the erasure itself and not in the rebuilding after it.
            run("forget", PLAYER, kill_after_s=(at := length_s * chance.random() ** 3))
            if not (home.erasure.exists() or (home.lake / "forgotten.json").exists()):
                repeated += 1
                run("forget", PLAYER)
            run("status")
            assert not (found := traces_in(home, [PLAYER, *own[0]])), (
                f"kill {number} at {at:.2f} s left {found}"
            )
            assert others_rows(home) == before, f"kill {number} at {at:.2f} s changed the others' rows"
            print(f"kill {number} at {at:.2f} of {length_s:.2f} s passed", flush=True)
    print(
        f"{count} kills, {repeated} of them before the erasure was stored: no trace was left, and the others' rows were as before"
    )


if __name__ == "__main__":
    count, seed = [*map(int, sys.argv[1:]), *(20, 0)[len(sys.argv) - 1 :]]
    main(count, seed)
