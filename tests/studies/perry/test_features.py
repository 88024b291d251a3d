import numpy as np
import pytest

from gazehouse.gaze.hud import hud_boxes
from gazehouse.studies.perry.features import (
    LABELS,
    coordinate_sequence,
    distance_travelled,
    grid_counts,
    label_sequence,
    summed_change,
)
from gazehouse.studies.perry.windows import cut_windows

SECOND = np.array([[0, 1]])


@pytest.mark.parametrize("size", [(1920, 1200), (1280, 720), (3440, 1440)])
def test_the_thesis_s_three_by_three_grid(gaze_of, size):
    places = np.array([(0.1, 0.1), (0.9, 0.5), *[(0.2, 0.9)] * 5, (1, 0.5), (0.5, -0.01), (np.nan, np.nan)])
    gaze = gaze_of(np.arange(10) / 10, *(places * size).T, size)
    assert grid_counts(gaze, SECOND, 3, 3).tolist() == [[1, 0, 0, 0, 0, 1, 5, 0, 0]]


def test_overlapping_counts_agree_with_a_histogram_of_each_window(gaze_of):
    rng = np.random.default_rng(0)
    time, (x, y) = np.arange(2400) / 60, rng.uniform(-50, (2000, 1250), (2400, 2)).T
    gaze = gaze_of(time, x, y)
    windows = np.vstack([cut_windows(gaze, 5, 3, 0.5), cut_windows(gaze, 15, 0, 0.5)])
    expected = [
        np.histogram2d(y[inside], x[inside], (5, 8), [(0, 1200), (0, 1920)])[0].ravel().tolist()
        for start, end in windows
        for inside in [(time >= start) & (time < end)]
    ]
    assert len(expected) == 20
    assert grid_counts(gaze, windows, 5, 8).tolist() == expected


@pytest.mark.parametrize("scale", [1, 0.5])
def test_a_path_joins_across_lost_samples_but_not_across_windows(gaze_of, scale):
    x, y = np.array([[0, 30, np.nan, 30, 500, -5, 506, 500], [0, 40, np.nan, 10, 500, 0, 508, 500]]) * scale
    gaze, windows = gaze_of(np.arange(8) / 4, x, y, (1920 * scale, 1200 * scale)), np.array([[0, 1], [1, 2]])
    assert distance_travelled(gaze, windows).tolist() == [[50 + 30], [10 + 10]]
    assert summed_change(gaze, windows).tolist() == [[30, 10], [0, 0]]


def test_a_fast_tracker_s_noise_does_not_lengthen_the_path(gaze_of):
    def travelled(rate_hz):
        x = np.random.default_rng(0).normal(900, 4, 20 * rate_hz)
        return distance_travelled(gaze_of(np.arange(len(x)) / rate_hz, x), np.array([[0, 20]])).item()

    assert travelled(600) == pytest.approx(travelled(60), rel=0.1)


@pytest.mark.parametrize("rate_hz", [30, 60, 120])
def test_sequences_keep_fifteen_samples_a_second_at_any_rate(gaze_of, rate_hz):
    time = np.arange(rate_hz) / rate_hz
    sequence = coordinate_sequence(gaze_of(time.round(3), time * 1920, 300), 15)
    np.testing.assert_allclose(sequence[:15], [[tick / 15, 0.25] for tick in range(15)], atol=1e-6)


def test_a_sequence_reaches_the_end_of_the_last_window(gaze_of):
    gaze = gaze_of([*np.arange(99) / 20, 4.93])
    assert cut_windows(gaze, 5, 0, 0.5).tolist() == [[0, 5]]
    assert len(coordinate_sequence(gaze, 240)) >= 5 * 240


def test_lost_gaze_stays_where_it_was_last_seen(gaze_of):
    gaze = gaze_of(np.arange(5) / 5, [np.nan, 480, np.nan, 2500, 960])
    assert coordinate_sequence(gaze, 5)[:5, 0].tolist() == [0.25, 0.25, 0.25, 1, 0.5]


def test_labels_follow_the_exact_rectangles(gaze_of):
    looks = [
        (600, 20, "radiant_heroes"),
        (960, 20, "clock"),
        (1100, 20, "dire_heroes"),
        (243, 900, "minimap"),
        (244, 900, "world"),
        (1800, 1000, "gold"),
        (1200, 1000, "items"),
        (900, 960, "abilities"),
        (900, 1050, "abilities"),
        (100, 1080, "unclassified"),
    ]
    x, y, names = zip(*looks, strict=True)
    labels = label_sequence(gaze_of(np.arange(10) / 10, x, y, (1920, 1080)), 10, hud_boxes(1920, 1080))
    assert tuple(LABELS[label] for label in labels[:10]) == names
    assert set(names) == set(LABELS)
