"""Doing per-recording work only for the recordings that need it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import polars as pl

from gazehouse.fingerprints import fingerprint
from gazehouse.store.warehouse import Warehouse
from gazehouse.tables.declaration import Table

BATCH_RECORDINGS = 50

Tables = Mapping[str, pl.DataFrame]


def update_recordings(
    warehouse: Warehouse,
    tables: Sequence[Table],
    inputs: Mapping[str, object],
    method: object,
    compute: Callable[[list[str]], Tables],
) -> int:
    """Make the tables hold just the recordings in `inputs`, and count those that had to be computed.

    A recording is computed when a table lacks it, or holds it from other `inputs` or under another
    `method` (settings and code). `compute` gets a batch of ids in order.
    """
    database, method = warehouse.database, fingerprint(method)
    wanted = {recording_id: fingerprint(value, method) for recording_id, value in inputs.items()}
    forced = warehouse.chosen_recordings()
    held = [database.fingerprints(table) for table in tables]
    if gone := {recording_id: None for each in held for recording_id in each if recording_id not in wanted}:
        database.replace_recordings(tables, {}, gone)
    due = sorted(
        key for key, value in wanted.items() if key in forced or any(each.get(key) != value for each in held)
    )
    batches = [due[start : start + BATCH_RECORDINGS] for start in range(0, len(due), BATCH_RECORDINGS)]
    for batch in warehouse.progress(batches, len(batches), f"Building {tables[0].name}"):
        database.replace_recordings(tables, compute(batch), {key: wanted[key] for key in batch})
    return len(due)


def stacked(results: Iterable[Tables]) -> dict[str, pl.DataFrame]:
    """Each table's rows from several recordings, one after the other."""
    results = list(results)
    return {
        name: pl.concat([result[name] for result in results], how="vertical_relaxed") for name in results[0]
    }
