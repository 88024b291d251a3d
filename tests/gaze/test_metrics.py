"""Visits, transitions, saccades and each metric, on one scanpath worked out by hand."""

import polars as pl
import pytest

from gazehouse.gaze.metrics import compute_metrics
from gazehouse.gaze.saccades import find_saccades
from gazehouse.gaze.screen import Screen
from gazehouse.gaze.transitions import count_transitions
from gazehouse.gaze.visits import find_visits

FIXATIONS = pl.DataFrame(
    [
        (0, 0, 200, "world"),
        (0, 250, 550, "minimap"),
        (0, 600, 700, "minimap"),
        (0, 750, 950, "items"),
        (0, 1000, 1400, "world"),
        (0, 1450, 1600, "minimap"),
        (1, 9000, 9300, "minimap"),
        (1, 9350, 9450, "world"),
        (1, 9500, 9750, "abilities"),
        (1, 9800, 10000, "clock"),
    ],
    schema=["span", "start_ms", "end_ms", "aoi"],
    orient="row",
).with_columns(recording_id=pl.lit("a"), duration_ms=pl.col("end_ms") - pl.col("start_ms"))


def test_a_visit_runs_from_its_first_fixation_to_its_last_and_never_across_removed_time():
    looks = find_visits(FIXATIONS).filter(pl.col("aoi") == "minimap")
    assert looks.select("start_ms", "end_ms", "fixation_count", "previous_aoi").rows() == [
        (250, 700, 2, "world"),
        (1450, 1600, 1, "world"),
        (9000, 9300, 1, None),
    ]


def test_no_visit_runs_from_one_recording_into_the_next():
    both = pl.concat([FIXATIONS.head(2), FIXATIONS.slice(2, 1).with_columns(recording_id=pl.lit("b"))])
    assert find_visits(both)["previous_aoi"].to_list() == [None, "world", None]


def test_transition_shares_are_of_the_area_left():
    assert count_transitions(find_visits(FIXATIONS)).drop("recording_id").rows() == [
        ("abilities", "clock", 1, 1.0),
        ("items", "world", 1, 1.0),
        ("minimap", "items", 1, 0.5),
        ("minimap", "world", 1, 0.5),
        ("world", "abilities", 1, 1 / 3),
        ("world", "minimap", 2, 2 / 3),
    ]


def test_each_metric():
    minutes = pl.DataFrame({"recording_id": ["a", "empty"], "valid_minutes": [2.0, 1.0]})
    metrics, empty = (
        compute_metrics(minutes, FIXATIONS, find_visits(FIXATIONS)).drop("recording_id").to_dicts()
    )
    assert metrics == pytest.approx(
        {
            "valid_minutes": 2,
            "fixations_per_min": 5,
            "mean_fixation_ms": 220,
            "region_changes_per_min": 3.5,
            "mean_minimap_visit_s": 0.3,
            "mean_items_visit_s": 0.2,
            "mean_abilities_visit_s": 0.25,
            "mean_mana_hp_visit_s": None,
            "minimap_visits_per_min": 1.5,
            "items_visits_per_min": 0.5,
            "abilities_visits_per_min": 0.5,
            "mana_hp_visits_per_min": 0,
            "clock_visits_per_min": 0.5,
            "hud_to_hud_share": 2 / 7,
            "changes_not_to_world_per_min": 2.5,
        }
    )
    assert (empty["fixations_per_min"], empty["mean_fixation_ms"], empty["hud_to_hud_share"]) == (
        0,
        None,
        None,
    )


def test_a_saccade_has_an_amplitude_a_duration_and_a_direction():
    fixations = FIXATIONS.slice(3, 4).with_columns(
        x_px=pl.Series([500, 500, 90, 0]), y_px=pl.Series([500, 295, 295, 0])
    )
    saccades = find_saccades(fixations, Screen.of(1920, 1080))
    assert saccades.rows() == [(950, 1000, 50, 5, 90), (1400, 1450, 50, 10, 180)]
