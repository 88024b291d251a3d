"""Avemo's two studies on simulated players: `python -m benchmarks.avemo [thesis|scale|no-signal|coefficients]`."""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from gazehouse.evaluation.held_out import player_folds
from gazehouse.gaze.metrics import compute_metrics
from gazehouse.gaze.transitions import count_transitions
from gazehouse.gaze.visits import find_visits
from gazehouse.home import Home
from gazehouse.settings import Settings
from gazehouse.simulate import cohort as simulator
from gazehouse.simulate.homes import write_cohort
from gazehouse.simulate.metric_tables import SOLO_PLAY, draw_matches
from gazehouse.simulate.tracker import Tracker
from gazehouse.store.lake import Lake
from gazehouse.studies.avemo import hyperplanes, regression
from gazehouse.studies.avemo.hyperplanes import split_players
from gazehouse.studies.avemo.linear_models import cross_validate, selective_p_values, summarise
from gazehouse.studies.avemo.matches import MetricMatches, Standardiser, metric_matches
from gazehouse.studies.avemo.search import Search, search_both_methods
from gazehouse.studies.avemo.subsets import Subsets
from gazehouse.studies.study import StudyCohort
from gazehouse.tables.avemo import HYPERPLANE_TABLES, REGRESSION_TABLES
from tests.studies.avemo.oracles import primal_quotient, statsmodels_fit, svc_plane

THESIS = simulator.PRESETS["avemo"]
UNTESTED = Settings.model_validate({"regression": {"permutations": 0}, "hyperplanes": {"permutations": 0}})


def as_truly_looked(design: simulator.Cohort, settings: Settings = UNTESTED) -> StudyCohort:
    """The metrics of the simulated scanpaths themselves, which saves recording and ingesting them."""
    recordings, metrics, transitions = [], [], []
    for match in simulator.simulate(replace(design, tracker=Tracker(rate_hz=1))):
        key = {"recording_id": f"{match.player}/{match.number}", "player_id": match.player}
        recordings.append(key | {"mmr": match.mmr, "is_accepted": True, "duration_minutes": design.minutes})
        fixations = match.truth.with_columns(recording_id=pl.lit(key["recording_id"]))
        visits = find_visits(fixations)
        minutes = pl.DataFrame([key | {"valid_minutes": design.minutes}])
        metrics.append(compute_metrics(minutes, fixations, visits))
        transitions.append(count_transitions(visits))
    tables = pl.DataFrame(recordings).with_columns(**SOLO_PLAY), pl.concat(metrics), pl.concat(transitions)
    return StudyCohort(*tables, plans={}, lake=Lake(Path()), settings=settings)


def seconds(work: Callable[..., object], *arguments: object) -> np.ndarray:
    """On the wall, and of the processor."""
    start = np.array([time.perf_counter(), time.process_time()])
    work(*arguments)
    return np.array([time.perf_counter(), time.process_time()]) - start


def thesis() -> None:
    """The Dagster job, with its audit and publication, once the libraries are loaded."""
    from orchestration.commands.run import execute

    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        write_cohort(home, THESIS)
        (home.root / "gazehouse.toml").write_text(
            "[regression]\npermutations = 0\n[hyperplanes]\npermutations = 0\n"
        )
        execute(home, "ingest")
        tables = [table.name for table in (*REGRESSION_TABLES, *HYPERPLANE_TABLES)]
        wall, cpu = seconds(execute, home, "studies", tables)
    print(f"Both studies, 7 players and 103 matches, no permutation tests: {wall:.1f} s ({cpu:.1f} s of CPU)")


def scale(sample: int = 25) -> None:
    """The searches, against a random sample of the same fits done one at a time."""
    cohort = as_truly_looked(simulator.Cohort(players=60, matches=20, minutes=10, has_games=False))
    matches, settings, rng = metric_matches(cohort), UNTESTED.hyperplanes, np.random.default_rng(0)
    folds = player_folds(matches.players)
    signs = np.where(split_players(matches.player_mmr, settings.split_mmr)[0], 1, -1)[matches.players]
    search = Search(matches.values, signs, matches.players, folds)
    outer = [np.arange(len(signs)), *(train for train, _ in folds)]
    inner = [rows for train, _ in folds for rows, _ in search.inner_folds(train, settings.inner_folds)]
    # SVC is far slower on raw units; counting those fits at the standardised rate favours the loop.
    values = Standardiser.of(matches.values).standardised(matches.values)
    subsets = [np.flatnonzero(subset >> np.arange(13) & 1) for subset in range(1, 2**13)]
    combinations = [columns[columns >= 0] for columns in search.combinations]

    def loop(
        name: str, fit: Callable[..., object], target: np.ndarray, sets: list, choices: list
    ) -> np.ndarray:
        picks = [
            (sets[rng.integers(len(sets))], choices[rng.integers(len(choices))]) for _ in range(sample + 1)
        ]
        times = [seconds(fit, values[rows][:, columns], target[rows]) for rows, columns in picks]
        # A few SVC fits take seconds. The median ignores them, which again favours the loop.
        each, fits = np.median(times[1:], axis=0), len(sets) * len(choices)
        print(f"  {name}: {fits:,} fits at a median of {each[0] * 1000:.2f} ms")
        return each * fits

    print(
        f"60 players, {len(signs):,} matches, {len(folds)} folds. The plain loop, from {sample} fits of each:"
    )
    plain = {
        "best subset": loop("statsmodels", statsmodels_fit, matches.mmr, outer, subsets),
        "hyperplanes": loop("SVC", svc_plane, signs, outer * 2 + inner, combinations)
        + loop("linprog", primal_quotient, signs, outer + inner, combinations),
    }
    fast = {
        "best subset": seconds(cross_validate, matches.values, matches.mmr, folds, 0.05),
        "hyperplanes": seconds(list, search_both_methods(search, settings)),
    }
    for name, (wall, cpu) in fast.items():
        ratio, cpu_ratio = plain[name] / fast[name]
        print(
            f"{name}: {wall:.2f} s ({cpu:.2f} s of CPU) against {plain[name][0]:,.0f} s; "
            f"{ratio:,.0f} times faster ({cpu_ratio:,.0f} by CPU)"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def no_signal(cohorts: int = 10) -> None:
    """Both protocols where MMR explains nothing, over several cohorts shaped like the thesis's."""
    scores = pl.concat(
        study.run(cohort)[table]
        for seed in range(cohorts)
        for cohort in [as_truly_looked(replace(THESIS, skill_share=0, seed=seed))]
        for study, table in ((regression, "regression_scores"), (hyperplanes, "hyperplane_scores"))
    )
    print(f"Simulated gaze with no skill signal: mean (lowest to highest) of {cohorts} cohorts")
    shown = scores.filter(~pl.col("model").is_in(["all_metrics", "best_subset_aic", "best_subset_bic"]))
    for (model, measure, protocol), rows in shown.sort("study", "model", "measure", "protocol").group_by(
        "model", "measure", "protocol", maintain_order=True
    ):
        value, baseline = rows["value"], rows["baseline_value"].mean()
        beside = "" if baseline is None else f"; baseline {baseline:.3f}"
        print(
            f"{model:12} {measure:18} {protocol:17} "
            f"{value.mean():.3f} ({value.min():.3f} to {value.max():.3f}){beside}"
        )


def coefficients(seeds: range = range(20_000, 20_100)) -> None:
    """The share of selected coefficients with p under 0.05, without and with the allowance for selection."""
    print(f"Simulated: {len(seeds)} cohorts from seed {seeds[0]}")
    cases = (("none", 7, False), ("none", 20, False), ("none", 20, True), ("independent", 20, False))
    for signal, size, has_teams in cases:
        rows = []
        for seed in seeds:
            matches = MetricMatches.of(draw_matches(size, signal, seed, has_teams=has_teams), UNTESTED.models)
            whole = Subsets(matches.values, matches.mmr[:, None])
            selective = selective_p_values(matches, 0.05, UNTESTED.models.permutations, 0)
            for model, subset in whole.selections(0.05).items():
                used = whole.members(subset[0])
                terms = summarise(matches.values[:, used], matches.mmr, matches.players, 0.95)[1][1:]
                rows += [
                    {"model": model, "ignoring": term["clustered_p_value"] < 0.05, "allowing": bool(p < 0.05)}
                    for term, p in zip(terms, selective[model][used], strict=True)
                ]
        shares = pl.DataFrame(rows).group_by("model", maintain_order=True).mean()
        for model, ignoring, allowing in shares.iter_rows():
            print(
                f"{signal:12} {size:3} players, teams {has_teams!s:6} {model:16} {ignoring:6.1%} {allowing:6.1%}"
            )


if __name__ == "__main__":
    # scale is first, so that the peak memory is its own.
    parts = {"scale": scale, "thesis": thesis, "no-signal": no_signal, "coefficients": coefficients}
    for part in sys.argv[1:] or parts:
        parts[part]()
