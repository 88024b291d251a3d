"""`kill -9` at random points of a night: `python -m benchmarks.kills [COUNT] [SEED]`.

After each, the published warehouse must be the old or the new one, and the next run must give the
tables and pages of an undisturbed one. The clock starts once the libraries are loaded, so that the
kills land in the work and not in the imports.
"""

import multiprocessing
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from multiprocessing.synchronize import Event
from pathlib import Path

from expectations.validation import WORKER
from gazehouse.home import Home
from gazehouse.simulate.cohort import Cohort
from gazehouse.simulate.homes import write_cohort
from orchestration.commands.run import execute
from tests.snapshots import snapshot

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["orchestration.jobs", "orchestration.commands.forget", "__main__"])


def _when_ready(ready: Event, work: Callable[[], object]) -> None:
    WORKER.call(int)
    ready.set()
    work()


def seconds_until_killed(work: Callable[[], object], kill_after_s: float | None) -> float:
    """Without a time, it must end by itself, and succeed."""
    (process := CONTEXT.Process(target=_when_ready, args=(ready := CONTEXT.Event(), work))).start()
    ready.wait()
    start = time.perf_counter()
    process.join(kill_after_s)
    process.kill()
    process.join()
    assert kill_after_s is not None or process.exitcode == 0, f"{work} failed"
    return time.perf_counter() - start


def main(count: int, seed: int) -> None:
    chance, outcomes = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as name:
        home, kept = Home(Path(name) / "home"), Path(name) / "kept"

        def night(kill_after_s: float | None = None) -> float:
            return seconds_until_killed(partial(execute, home, "nightly"), kill_after_s)

        def pages() -> set[Path]:
            return {path.relative_to(home.reports) for path in home.reports.rglob("*.html")}

        # The second night has new players, a half-copied file made whole, and a duplicate.
        write_cohort(home, Cohort(players=5, matches=1, minutes=5.5, bad_recordings=1, seed=seed))
        late, half = home.inbox / "simulated-05", home.inbox / "simulated-04" / "match-01.tsv"
        late.rename(home.root / "late")
        half.write_bytes((whole := half.read_bytes())[: len(whole) // 2])
        night()
        (home.root / "late").rename(late)
        half.write_bytes(whole)
        shutil.copy(half, home.inbox / "copy.tsv")
        shutil.copytree(home.root, kept)
        old = snapshot(home)
        length_s = night()
        new, new_pages = snapshot(home), pages()
        for number in range(count):
            shutil.rmtree(home.root)
            shutil.copytree(kept, home.root)
            night(at := chance.uniform(0, length_s))
            left = snapshot(home)
            assert left in (old, new), f"kill {number} at {at:.2f} s left a mixed warehouse"
            outcomes["old" if left == old else "new"] += 1
            night()
            differing = [table for table, value in snapshot(home).items() if value != new[table]]
            assert not differing and pages() == new_pages, (
                f"after kill {number} at {at:.2f} s, these differ: {differing or 'pages'}"
            )
    print(
        f"{count} kills left the old warehouse {outcomes['old']} times and the new {outcomes['new']}; each next run gave the same tables"
    )


if __name__ == "__main__":
    count, seed = [*map(int, sys.argv[1:]), *(100, 0)[len(sys.argv) - 1 :]]
    main(count, seed)
