"""The metrics by stage, minute and context, and the last look at the minimap before each death."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from gazehouse.gaze.metrics import compute_metrics
from gazehouse.intake.plan import Plan
from gazehouse.tables.vocabulary import CONTEXTS, STAGES

_SLICES = {"stage_metrics": "stage", "minute_metrics": "minute", "context_metrics": "context"}


def context_tables(
    plans: Sequence[Plan],
    fixations: pl.DataFrame,
    visits: pl.DataFrame,
    spans: pl.DataFrame,
    before_death_s: float,
) -> dict[str, pl.DataFrame]:
    """For recordings with a game clock. Their rows come together, in time order.

    A fixation or visit belongs to the slice in which it starts, so slices add up to the match.
    """
    parts = [frame.partition_by("recording_id", as_dict=True) for frame in (fixations, visits, spans)]
    pieces, deaths, located = [], [], ([], [])  # type: ignore[var-annotated]
    offset = 0
    for plan in plans:
        own = [
            part.get((plan.recording_id,), frame.clear())
            for part, frame in zip(parts, (fixations, visits, spans), strict=True)
        ]
        if own[2].is_empty():
            continue
        pieces.append(_pieces(plan, own[2], before_death_s))
        deaths.append(_deaths(plan, own[1], own[2], before_death_s))
        for rows, found in zip(own, located, strict=False):
            index = (
                pieces[-1]["start_ms"].search_sorted(rows["start_ms"], side="right").clip(lower_bound=1) - 1
            )
            found.append(rows.drop("recording_id").with_columns(piece=index + offset))
        offset += pieces[-1].height
    if not pieces:
        return {}
    labels = pl.concat(pieces).with_row_index("piece")
    sliced_fixations, sliced_visits = (pl.concat(found) for found in located)
    tables = {"deaths": pl.concat(deaths)}
    for table, label in _SLICES.items():
        numbered = labels.with_columns(slice=pl.col("piece").min().over("recording_id", label))
        minutes = numbered.group_by("slice", "recording_id", label, maintain_order=True).agg(
            pl.sum("valid_minutes")
        )
        tables[table] = compute_metrics(
            minutes.filter(pl.col("valid_minutes") > 1e-9).drop_nulls(label),
            *(
                rows.with_columns(slice=numbered["slice"].gather(rows["piece"]))
                for rows in (sliced_fixations, sliced_visits)
            ),
            by=["slice"],
        )
    return tables


def _pieces(plan: Plan, spans: pl.DataFrame, before_death_s: float) -> pl.DataFrame:
    """The recording cut wherever the minute or the context changes."""
    assert plan.clock is not None
    starts, ends = spans["start_ms"].to_numpy(), spans["end_ms"].to_numpy()
    events = plan.events
    died = [(event.start_s, event.end_s) for event in events if event.event == "death"]
    periods = {
        "dead": died,
        "before_death": [(start - before_death_s, start) for start, _ in died],
        "fight": [(event.start_s, event.end_s) for event in events if event.event == "team_fight"],
    }
    last_s = float(plan.clock.to_clock_s(ends[-1]))
    edges = [edge for period in periods.values() for span in period for edge in span if 0 < edge < last_s]
    clock_s = np.unique([0, *np.arange(0, last_s, 60), *edges])
    holds = [
        sum(((start <= clock_s) & (clock_s < end) for start, end in periods[name]), np.zeros(len(clock_s)))
        > 0
        for name in CONTEXTS[:-1]
    ]
    start_ms = plan.clock.to_ms(clock_s)
    valid_so_far = np.interp(
        np.append(start_ms, np.inf),
        np.column_stack([starts, ends]).ravel(),
        np.append(0, np.cumsum(ends - starts)).repeat(2)[1:-1],
    )
    stage = np.searchsorted([first for first, _ in STAGES.values()], clock_s / 60, side="right") - 1
    context = np.select(holds, list(range(len(holds))), len(holds))
    return pl.DataFrame(
        {
            "recording_id": plan.recording_id,
            "start_ms": start_ms,
            "valid_minutes": np.diff(valid_so_far) / 60_000,
            "minute": (clock_s // 60).astype(int),
            "stage": [list(STAGES)[index] for index in stage],
            "context": pl.Series(
                [CONTEXTS[index] if plan.game else None for index in context], dtype=pl.String
            ),
        }
    )


def _deaths(plan: Plan, visits: pl.DataFrame, spans: pl.DataFrame, before_death_s: float) -> pl.DataFrame:
    assert plan.clock is not None
    clock = plan.clock
    looks = visits.filter(pl.col("aoi") == "minimap")
    look_starts, look_ends = (clock.to_clock_s(looks[name].to_numpy()) for name in ("start_ms", "end_ms"))
    starts, ends = (clock.to_clock_s(spans[name].to_numpy()) for name in ("start_ms", "end_ms"))
    rows = []
    for death in plan.events:
        if death.event == "death" and starts[0] <= death.start_s <= ends[-1]:
            at = death.start_s
            earlier = int(np.searchsorted(look_starts, at))
            last_look = min(at, look_ends[earlier - 1]) if earlier else starts[0]
            watched_s = (ends.clip(last_look, at) - starts.clip(last_look, at)).sum()
            rows.append(
                (
                    plan.recording_id,
                    float(clock.to_ms(at)),
                    at,
                    round(at - last_look, 3) if earlier else None,
                    round(max(0.0, at - last_look - watched_s), 3),
                    earlier - int(np.searchsorted(look_starts, at - before_death_s)),
                )
            )
    schema = {
        "recording_id": str,
        "died_at_ms": float,
        "clock_s": float,
        "since_minimap_s": float,
        "unwatched_s": float,
        "minimap_visit_count": int,
    }
    return pl.DataFrame(rows, schema=schema, orient="row")
