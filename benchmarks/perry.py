"""The speed and memory of Perry's studies: `python -m benchmarks.perry [grid|lstm|memory]`."""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.svm import SVC

from benchmarks.measure import gazehouse
from benchmarks.perry_cohorts import recorded
from gazehouse.home import Home
from gazehouse.simulate.cohort import PRESETS, write_cohort
from gazehouse.studies.perry.gaze_bins import grid_settings, try_settings
from gazehouse.studies.perry.svm_trials import Setting, Trials
from gazehouse.studies.perry.svm_windows import read_windows
from gazehouse.studies.perry.targets import rank_target, studied_matches
from gazehouse.studies.perry.windows import Gaze, read_gaze
from gazehouse.studies.study import Cohort

THESIS = PRESETS["perry"]


def clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def binned(gazes: list[Gaze], starts_s: list[np.ndarray], setting: Setting) -> np.ndarray:
    (rows, columns), counts = setting.feature, []
    for gaze, starts in zip(gazes, starts_s, strict=True):
        row = (gaze.y_px * rows / gaze.screen.height_px).astype(int)
        cells = row * columns + (gaze.x_px * columns / gaze.screen.width_px).astype(int)
        bounds = np.searchsorted(gaze.time_s, [starts, starts + setting.cut.period_s]).T
        counts += [np.bincount(cells[first:end], minlength=rows * columns) for first, end in bounds]
    return np.array(counts)


def plain_loop(cohort: Cohort, trials: Trials, settings: list[Setting]) -> tuple[dict, float]:
    """Each trial's confusion matrix from NumPy and `SVC`, on the study's splits; and the CPU time in `SVC`."""
    windows, matrices, fitting = trials.windows, {}, 0.0
    names = studied_matches(cohort, trials.options)["recording_id"]
    gazes = [read_gaze(cohort.plans[name], cohort.lake).on_screen for name in names]
    for setting in settings:
        rows = windows.rows(setting.cut, setting.stage)
        starts = [windows.start_s[rows[windows.match[rows] == match]] for match in range(len(gazes))]
        for number in range(1, trials.options.trials + 1):
            counts, truth = binned(gazes, starts, setting), windows.truth[rows]
            split = trials.published_split(rows, setting.cut, "random_windows", number)
            train, test = (np.searchsorted(rows, side) for side in split)
            fitting -= time.process_time()
            model = SVC(C=1, kernel=setting.kernel, gamma="auto").fit(counts[train], truth[train])
            predicted = model.predict(counts[test])
            fitting += time.process_time()
            matrix = confusion_matrix(truth[test], predicted, labels=range(trials.class_count))
            matrices[repr(setting), number] = matrix.ravel()
    return matrices, fitting


def prepared(cohort: Cohort) -> Trials:
    options = cohort.settings.gaze_bins
    matches = studied_matches(cohort, options)
    target = rank_target(matches, options.max_level_share)
    return Trials(read_windows(cohort, matches, target.of_match)[0], len(target.classes), options, 0)


def grid(folder: Path) -> None:
    """Both sides start from the lake, and the study also keeps its trials for resuming."""
    cohort = replace(recorded(THESIS, folder), trials_folder=folder / "trials")
    settings = grid_settings(cohort.settings.gaze_bins, "whole")
    start = clocks()
    tried = try_settings(cohort, trials := prepared(cohort), settings, "random_windows")
    ours, start = clocks() - start, clocks()
    matrices, fitting = plain_loop(cohort, trials, settings)
    plain = clocks() - start
    moved = [
        np.abs(matrices[setting, number] - counts).sum() // 2
        for setting, number, counts in tried.select("setting", "trial_number", "counts").rows()
    ]
    print(f"{tried.height} published trials on 11 simulated matches of 40 minutes")
    print(f"  study       {ours[0]:6.1f} s, {ours[1]:6.1f} s of CPU")
    print(f"  plain loop  {plain[0]:6.1f} s, {plain[1]:6.1f} s of CPU, {fitting:.1f} s of it in SVC")
    print(f"  ratio       {ours[0] / plain[0]:6.3f},   {ours[1] / plain[1]:6.3f} by CPU")
    print(
        f"  {moved.count(0)} confusion matrices are identical; "
        f"the rest differ in {sum(moved)} of {tried['window_count'].sum()} answers"
    )


def commands(folder: Path, times: int) -> None:
    """The whole commands, with default settings."""
    home = Home(folder / "home")
    matches = write_cohort(home, replace(THESIS, matches=[count * times for count in THESIS.matches]))
    gazehouse(home, "ingest")
    for study in ("gaze-bins", "lstm"):
        seconds, peak_mb = gazehouse(home, "study", study)
        print(f"gazehouse study {study}, {matches} matches of 40 minutes: {seconds:.0f} s, {peak_mb:.0f} MB")


if __name__ == "__main__":
    parts = {"grid": grid, "lstm": lambda at: commands(at, 1), "memory": lambda at: commands(at, 10)}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
