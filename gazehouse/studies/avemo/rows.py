"""Results as rows of their declared tables."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from gazehouse.store.database import frame_of
from gazehouse.studies.study import Results
from gazehouse.tables.declaration import COMPUTED_AT, IS_SIMULATED, Table

Row = dict[str, Any]


def results_of(tables: Iterable[Table], rows: Mapping[Table, Iterable[Row]]) -> Results:
    """A frame for every table, empty where it has no rows. An undefined number becomes null."""
    return {
        table.name: frame_of(
            table, ({name: _plain(value) for name, value in row.items()} for row in rows.get(table, ()))
        ).drop(IS_SIMULATED.name, COMPUTED_AT.name)
        for table in tables
    }


def with_columns(keys: pl.DataFrame, **columns: Any) -> list[Row]:
    """The rows of `keys`, each with its own element of every array, and with every text."""
    return keys.with_columns(
        pl.lit(values if isinstance(values, str) else pl.Series(values)).alias(name)
        for name, values in columns.items()
    ).to_dicts()


def score_row(
    study: str, model: str, protocol: str, measure: str, player_count: int, note: str | None
) -> Row:
    return {
        "study": study,
        "model": model,
        "protocol": protocol,
        "measure": measure,
        "player_count": player_count,
        "note": note,
    }


def metric_list(names: list[str]) -> Row:
    return {"metrics": ", ".join(names), "metric_count": len(names)}


def sentences(*notes: str | None) -> str | None:
    return " ".join(note for note in notes if note) or None


def smallest_p_note(smallest: float) -> str:
    return f"With these players and permutations, p can be no lower than {smallest:.2g}."


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic | np.ndarray) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
