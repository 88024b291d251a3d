"""The time of the VAI's nightly work on simulated players: `python -m benchmarks.vai_speed`.

It covers training, storing and scoring, and what they import; not Dagster's bookkeeping or the checks.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from gazehouse.settings.models import ModelSettings
from gazehouse.simulate.metric_tables import draw_matches
from gazehouse.store.lake import Lake
from gazehouse.tables.vai import OPENING_MINUTES
from gazehouse.vai.history import update_model
from gazehouse.vai.matches import FEATURES
from gazehouse.vai.scoring import scored_tables

MATCHES_EACH = 20
LIMITS_S = {60: 15, 600: 120}


@contextmanager
def timed(label: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{label}: {time.perf_counter() - wall:.1f} s, and {time.process_time() - cpu:.1f} s of CPU")


def main() -> None:
    settings = ModelSettings()
    for players, limit in LIMITS_S.items():
        # Two set-ups, so that both permutation tests run.
        matches = draw_matches(players, "independent", 0, MATCHES_EACH).with_columns(
            station=(pl.col("player_id").rle_id() % 2).cast(pl.String)
        )
        openings = matches.join(pl.DataFrame({"minutes": OPENING_MINUTES}), how="cross")
        openings = openings.select("recording_id", "minutes", *FEATURES)
        with tempfile.TemporaryDirectory() as folder:
            for night in (f"training and scoring (limit {limit} s)", "scoring with the stored model"):
                with timed(f"{players} players, {matches.height:,} matches, {night}"):
                    model = update_model(Lake(Path(folder)), matches, settings, 1)
                    scored_tables(model, matches, openings, settings)
            print(f"  {model.summary.verdict}")


if __name__ == "__main__":
    main()
