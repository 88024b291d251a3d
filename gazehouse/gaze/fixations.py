"""Fixations from samples, by whichever filter the settings name."""

import polars as pl

from gazehouse.gaze.adaptive import adaptive
from gazehouse.gaze.ivt import tobii_ivt
from gazehouse.gaze.quality import nominal_interval_ms
from gazehouse.gaze.screen import Screen
from gazehouse.settings import FixationSettings

_DEFAULTS = FixationSettings()


def detect_fixations(
    samples: pl.DataFrame, screen: Screen, settings: FixationSettings = _DEFAULTS
) -> pl.DataFrame:
    """One row per fixation: `span`, `start_ms`, `end_ms`, `duration_ms`, `x_px` and `y_px`.

    `samples` need `time_ms`, `x_px` and `y_px`, in time order. No fixation crosses from one `span`
    to the next, where they have that column.
    """
    interval_ms = nominal_interval_ms(samples["time_ms"]) or 1.0
    if settings.filter == "adaptive":
        samples = samples.select(pl.col("^(time_ms|x_px|y_px|span)$"))
    if "span" not in samples.columns:
        samples = samples.with_columns(span=pl.lit(0, pl.UInt32))
    samples = samples.drop_nulls("x_px").cast({"time_ms": pl.Float64, "x_px": pl.Float32, "y_px": pl.Float32})
    runs = (adaptive if settings.filter == "adaptive" else tobii_ivt)(samples, screen, interval_ms, settings)
    return runs.filter(pl.col("duration_ms") >= settings.min_duration_ms)
