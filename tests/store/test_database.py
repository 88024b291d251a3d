import polars as pl

from gazehouse.store.incremental import update_recordings
from gazehouse.store.warehouse import Warehouse
from gazehouse.tables.gaze import VALID_SPANS


def spans(recording_ids, count=1):
    ids = pl.Series("recording_id", recording_ids).to_frame()
    rows = ids.join(pl.DataFrame({"span": range(count)}), how="cross", maintain_order="left_right")
    return {VALID_SPANS.name: rows.with_columns(start_ms=0.0, end_ms=1.0)}


def test_rows_come_back_in_the_order_written_across_row_groups(home):
    ids = [f"{number:02}" for number in range(40)]
    with Warehouse(home) as warehouse:
        update_recordings(
            warehouse, [VALID_SPANS], dict.fromkeys(ids), "", lambda batch: spans(batch, 10_000)
        )
        written = spans(ids[1:], 10_000)[VALID_SPANS.name]
        assert all(warehouse.database.of_recordings(VALID_SPANS, ids[1:]).equals(written) for _ in range(5))


def test_only_recordings_that_are_new_or_changed_are_computed_and_those_that_left_are_removed(home):
    def update(inputs, method="one"):
        batches = []
        with Warehouse(home) as warehouse:
            update_recordings(
                warehouse, [VALID_SPANS], inputs, method, lambda batch: batches.extend(batch) or spans(batch)
            )
            assert sorted(warehouse.database.query("FROM valid_spans")["recording_id"]) == sorted(inputs)
        return batches

    assert update({"a": 1, "b": 1}) == ["a", "b"]
    assert update({"a": 1, "b": 2, "c": 1}) == ["b", "c"]
    assert update({"a": 1, "c": 1}) == []
    assert update({"a": 1, "c": 1}, method="two") == ["a", "c"]
