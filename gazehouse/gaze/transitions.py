"""The transition matrix: where the gaze goes when it leaves each area (Avemo 2015, §2.3)."""

import polars as pl


def count_transitions(visits: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("transition_count")
    return (
        visits.drop_nulls("previous_aoi")
        .group_by("recording_id", from_aoi="previous_aoi", to_aoi="aoi")
        .agg(transition_count=pl.len())
        .with_columns(share=count / count.sum().over("recording_id", "from_aoi"))
        .sort("recording_id", "from_aoi", "to_aoi")
    )
