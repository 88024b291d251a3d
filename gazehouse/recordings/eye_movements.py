"""From a recording's samples to its quality and fixations: the one path for the pipeline, `inspect` and the studies.

All of it can run on a Dask worker.
"""

from dataclasses import asdict, replace

import polars as pl

from gazehouse.gaze.areas import assign_areas
from gazehouse.gaze.corner_loss import lost_areas
from gazehouse.gaze.fixations import detect_fixations
from gazehouse.gaze.hud import hud_boxes
from gazehouse.gaze.pupils import eye_metrics
from gazehouse.gaze.quality import assess, clean, in_play
from gazehouse.gaze.saccades import find_saccades
from gazehouse.gaze.withheld import withheld_rows
from gazehouse.ingest.plan import Plan, as_applied
from gazehouse.recordings.fitting import areas_in_doubt, fit_set_up
from gazehouse.settings import Settings
from gazehouse.store.database import conformed, frame_of
from gazehouse.store.lake import Lake
from gazehouse.tables.gaze import (
    APPLIED_SET_UPS,
    EYE_METRICS,
    FIXATIONS,
    MINUTE_EYE_METRICS,
    RECORDING_QUALITY,
    SACCADES,
    VALID_SPANS,
    WITHHELD_AREAS,
)

POSITION = ["time_ms", "x_px", "y_px"]


def play_samples(
    plan: Plan, source: Lake | pl.DataFrame, columns: list[str] | None = POSITION
) -> pl.DataFrame:
    """The samples during play, in this screen's pixels and corrected by its offset, before any quality rule.

    `source` is the lake, or the samples of an export that is not in it.
    """
    if plan.play_ms == []:
        source = pl.DataFrame(schema=dict.fromkeys(POSITION, pl.Float64))
    samples = source.read_samples(plan.samples_file, columns) if isinstance(source, Lake) else source
    samples = in_play(samples, plan.play_ms)
    for axis, scale, offset in (
        ("x", plan.scale_x, plan.shift_x_px + (plan.set_up.offset_x_px or 0)),
        ("y", plan.scale_y, plan.shift_y_px + (plan.set_up.offset_y_px or 0)),
    ):
        if (scale, offset) != (1, 0):
            samples = samples.with_columns(pl.col(f"^.*{axis}_px$") * scale + offset)
    return samples if plan.uses_eye_positions else samples.select(pl.exclude("^eye_.*$"))


def assess_recording(plan: Plan, source: Lake | pl.DataFrame, settings: Settings) -> dict[str, pl.DataFrame]:
    """Fit the stated plan's set-up to the gaze, and then apply the quality rules."""
    if isinstance(source, Lake) and plan.play_ms != []:
        source = source.read_samples(plan.samples_file, POSITION)
    set_up, hold = fit_set_up(plan, play_samples(plan, source), settings)
    plan = as_applied(plan, set_up)
    rules = settings.quality
    if not plan.dialect.startswith("[[formats]]"):  # a built-in dialect's origin is known
        rules = rules.model_copy(update={"rejects_upside_down": False})
    quality, spans = assess(play_samples(plan, source), plan.screen, rules)
    quality = replace(quality, rejection_reason=plan.rejection_reason or quality.rejection_reason or hold)
    row = {"recording_id": plan.recording_id, "is_accepted": quality.rejection_reason is None}
    return {
        APPLIED_SET_UPS.name: frame_of(APPLIED_SET_UPS, [set_up]),
        RECORDING_QUALITY.name: frame_of(RECORDING_QUALITY, [row | asdict(quality)]),
        VALID_SPANS.name: spans.with_columns(recording_id=pl.lit(plan.recording_id)),
    }


def find_fixations(
    plan: Plan, source: Lake | pl.DataFrame, settings: Settings, *, applies_quality_rules: bool = True
) -> pl.DataFrame:
    """Each with its area. Without the rules, off-screen gaze stays, and only a break in play ends a span."""
    samples = play_samples(plan, source, POSITION if settings.fixations.filter == "adaptive" else None)
    if applies_quality_rules:
        return _fixations_in(clean(samples, plan.screen, settings.quality), plan, settings)
    samples = samples.cast({"part": pl.UInt32}).rename({"part": "span"})
    return _fixations_in(samples, plan, settings, is_clean=False)


def _fixations_in(
    samples: pl.DataFrame, plan: Plan, settings: Settings, *, is_clean: bool = True
) -> pl.DataFrame:
    screen = plan.screen
    fixations = detect_fixations(samples, screen, settings.fixations)
    if is_clean:
        # Filling a gap from each eye can step just outside the screen.
        fixations = fixations.with_columns(
            pl.col("x_px").clip(0, screen.width_px), pl.col("y_px").clip(0, screen.height_px)
        )
    boxes = hud_boxes(screen.width_px, screen.height_px, plan.set_up, settings.layouts)
    fixations = assign_areas(fixations, boxes, screen, settings.areas.margin_deg)
    clock_s = pl.Series(plan.clock.to_clock_s(fixations["start_ms"]).round(3)) if plan.clock else None
    return fixations.with_columns(recording_id=pl.lit(plan.recording_id), clock_s=pl.lit(clock_s, pl.Float64))


def find_eye_movements(
    plan: Plan, source: Lake | pl.DataFrame, settings: Settings
) -> dict[str, pl.DataFrame]:
    if isinstance(source, Lake):
        source = source.read_samples(
            plan.samples_file, [*POSITION, "pupil_mm"] if settings.fixations.filter == "adaptive" else None
        )
    played = play_samples(plan, source)
    kept = clean(played.drop("pupil_mm", strict=False), plan.screen, settings.quality)
    fixations = _fixations_in(kept, plan, settings)
    saccades = find_saccades(fixations, plan.screen).with_columns(recording_id=pl.lit(plan.recording_id))
    boxes = hud_boxes(plan.screen.width_px, plan.screen.height_px, plan.set_up, settings.layouts)
    lost = lost_areas(kept, boxes, plan.screen, settings.quality.max_minimap_loss_share)
    withheld = withheld_rows(plan.recording_id, areas_in_doubt(plan, fixations, settings), lost)
    tables = {FIXATIONS.name: fixations, SACCADES.name: saccades, WITHHELD_AREAS.name: withheld}
    return tables | _eye_tables(plan, played)


def _eye_tables(plan: Plan, played: pl.DataFrame) -> dict[str, pl.DataFrame]:
    tables = (EYE_METRICS, MINUTE_EYE_METRICS)
    if "pupil_mm" not in played.columns:
        return {table.name: conformed(table, None) for table in tables}
    times = played["time_ms"].to_numpy()
    seconds = plan.clock.to_clock_s(times) if plan.clock else (times - times[0]) / 1000
    found = eye_metrics(played, (seconds // 60).clip(0).astype(int))
    return {
        table.name: conformed(table, rows.with_columns(recording_id=pl.lit(plan.recording_id)))
        for table, rows in zip(tables, found, strict=True)
    }
