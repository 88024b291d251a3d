import re

import numpy as np
import polars as pl

from gazehouse.gaze.screen import Screen
from gazehouse.reports.canvas import Canvas, extent
from gazehouse.reports.palette import ACCENT, GAP
from gazehouse.reports.timelines import Trace, gaze_trace


def paths(chart, colour):
    return re.findall(f'<path d="([^"]*)"[^>]*stroke="{colour}"', chart.body)


def test_dots_land_on_their_values_and_unknown_ones_are_left_out():
    canvas = Canvas((0, 10), (0, 5), 100)
    canvas.dots([2, 10, np.nan], [1, 5, 3], "red")
    assert paths(canvas.chart(""), "red") == ["m300 400h0m1200 -400h0"]


def test_bands_merge_and_are_cut_at_the_edges():
    canvas = Canvas((0, 1500), (0, 1), 100)
    canvas.bands([-90, 10, 15, 100, 1490, 1600], [-50, 20, 30, 100.1, 1700, 1700], (0, 1), "red")
    assert paths(canvas.chart(""), "red") == ["M0 250.0m10 0h20m70 0h1m1389 0h10"]


def test_an_extent_is_never_empty():
    assert all(low < high for low, high in (extent([]), extent([0]), extent([5, 5]), extent([None, np.inf])))


def test_the_trace_marks_gaps_and_off_screen_samples():
    time = np.arange(0, 1501, 100.0)
    x = [None if 500 < at < 1000 else -500.0 if at == 1200 else 960.0 for at in time]
    samples = pl.DataFrame({"time_ms": time, "x_px": x, "y_px": [each and 540.0 for each in x]})
    spans = pl.DataFrame({"start_ms": [0.0, 1000.0], "end_ms": [500.0, 1500.0]})
    trace = Trace.of(samples, spans, Screen.of(1920, 1080), None)
    chart = gaze_trace(trace, trace.whole_ms)
    assert paths(chart, GAP) == ["M0 250.0m500 0h500"]
    assert [path.split()[0] for path in paths(chart, ACCENT)] == ["m1200", "m1200"]


def test_a_recording_without_gaze_is_one_gap():
    samples = pl.DataFrame({"time_ms": [0.0, 30_000.0]}).with_columns(
        x_px=pl.lit(None, pl.Float32), y_px=pl.lit(None, pl.Float32)
    )
    trace = Trace.of(
        samples, pl.DataFrame(schema={"start_ms": float, "end_ms": float}), Screen.of(800, 600), None
    )
    assert paths(gaze_trace(trace, trace.whole_ms), GAP) == ["M0 250.0m0 0h1500"]
    assert trace.close_ups() == {}


def test_a_trace_stays_small_however_many_samples_there_are():
    time = np.arange(2_000_000.0)
    x, y = np.random.default_rng(0).uniform(-300, 2200, (2, len(time)))
    spans = pl.DataFrame({"start_ms": time[::1000], "end_ms": time[::1000] + 500})
    trace = Trace.of(
        pl.DataFrame({"time_ms": time, "x_px": x, "y_px": y}), spans, Screen.of(1920, 1080), None
    )
    assert len(gaze_trace(trace, trace.whole_ms).body) < 110_000
