"""Saccades: the jumps from one fixation to the next."""

import polars as pl

from gazehouse.gaze.screen import Screen

LONGEST_SACCADE_MS = 150
"""A longer break between fixations hides a blink or lost gaze, so the jump across it is not one saccade."""


def find_saccades(fixations: pl.DataFrame, screen: Screen) -> pl.DataFrame:
    """The saccades of one recording. Direction is anticlockwise from rightwards, so 90° is up."""
    px_x, px_y = screen.px_per_deg
    right, up = pl.col("x_px").diff() / px_x, -pl.col("y_px").diff() / px_y
    return (
        fixations.select(
            start_ms=pl.col("end_ms").shift(1),
            end_ms="start_ms",
            duration_ms=(pl.col("start_ms") - pl.col("end_ms").shift(1)).round(3),
            amplitude_deg=(right**2 + up**2).sqrt().round(2),
            direction_deg=pl.arctan2(up, right).degrees().round() % 360,
            is_in_span=pl.col("span").diff() == 0,
        )
        .filter(pl.col("is_in_span") & (pl.col("duration_ms") <= LONGEST_SACCADE_MS))
        .drop("is_in_span")
    )
