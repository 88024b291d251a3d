"""What every study is given, and where it keeps its trials."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from gazehouse.fingerprints import fingerprint
from gazehouse.intake.plan import Plan
from gazehouse.progress import Progress, silently
from gazehouse.settings import Settings
from gazehouse.store.atomic import write_atomically
from gazehouse.store.lake import Lake

Results = dict[str, pl.DataFrame]
"""A study's tables by name. `computed_at` and `is_simulated` are filled in for it."""


@dataclass(frozen=True)
class Cohort:
    """The published warehouse, as it was when the study began."""

    recordings: pl.DataFrame
    """Every row of `recordings`, accepted or not."""
    metrics: pl.DataFrame
    """Every row of `match_metrics`."""
    transitions: pl.DataFrame
    plans: dict[str, Plan]
    """By recording; `gazehouse.intake.play.play_samples` turns one into samples."""
    lake: Lake
    settings: Settings
    progress: Progress = silently
    trials_folder: Path | None = None

    def trial(self, key: object, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """A trial's rows, computed only if an interrupted run on the same inputs had not reached it."""
        if self.trials_folder is None:
            return compute()
        path = self.trials_folder / f"{fingerprint(key)}.parquet"
        if (rows := read_frame(path)) is None:
            write_frame(path, rows := compute())
        return rows


def read_frame(path: Path) -> pl.DataFrame | None:
    """Nothing for a file that is missing or damaged, since it can be computed again."""
    try:
        return pl.read_parquet(path.read_bytes())
    except (OSError, pl.exceptions.PolarsError):
        return None


def write_frame(path: Path, rows: pl.DataFrame) -> None:
    buffer = io.BytesIO()
    rows.write_parquet(buffer)
    write_atomically(path, buffer.getvalue(), is_durable=False)
