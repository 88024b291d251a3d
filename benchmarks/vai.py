"""The VAI's statistics on simulated cohorts: `python -m benchmarks.vai luck|power|teams|accuracy|warnings`."""

import argparse
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from gazehouse.evaluation.players import player_means
from gazehouse.settings.models import ModelSettings
from gazehouse.simulate.metric_tables import draw_matches
from gazehouse.studies.avemo.subsets import Subsets
from gazehouse.tables.vocabulary import THESIS_METRICS
from gazehouse.vai.identity import identify
from gazehouse.vai.intervals import half_width_for, half_widths
from gazehouse.vai.matches import TrainingMatches
from gazehouse.vai.training import fit_rows, gather_evidence, hold_out, train
from gazehouse.vai.verdict import judge, permutation_p_value

SETTINGS = ModelSettings()
SIZES = (7, 15, 30, 60)
SIGNALS = ("independent", "shared")
NEW_PLAYERS = 40
FIRST_SEED = 81_000
"""The design was tuned on seeds under this."""


def first_players(matches: pl.DataFrame, count: int) -> pl.DataFrame:
    return matches.filter(pl.col("player_id").rle_id() < count)


def is_established(matches: pl.DataFrame) -> bool:
    """The nightly verdict, reached sooner where the shuffles already rule it out."""
    data = TrainingMatches.of(matches, SETTINGS)
    too_many = math.ceil(SETTINGS.nightly_significance * (1 + SETTINGS.permutations))
    if permutation_p_value(data, SETTINGS, stop_after=too_many) >= SETTINGS.nightly_significance:
        return False
    return (
        judge(data, gather_evidence(data, hold_out(data, SETTINGS.seed), SETTINGS), SETTINGS).status
        == "established"
    )


def established(signal: Any, sizes: range | tuple[int, ...], seeds: range) -> np.ndarray:
    """By seed and size, as each cohort grows."""
    cohorts = (draw_matches(max(sizes), signal, seed) for seed in seeds)
    return np.array([[is_established(first_players(cohort, size)) for size in sizes] for cohort in cohorts])


def luck(seeds: range) -> Iterator[dict[str, Any]]:
    """Cohorts established with no skill in their gaze, tested after every new player."""
    sizes = range(SIZES[0], SIZES[-1] + 1)
    for signal in ("none", "set_up"):
        found = established(signal, sizes, seeds)
        shares = found.mean(axis=0)
        yield {
            "signal": signal,
            **{f"at {size}": shares[sizes.index(size)] for size in SIZES},
            "mean over sizes": shares.mean(),
            "worst size": shares.max(),
            "sizes over 2%": int((shares > 0.02).sum()),
            "ever": found.any(axis=1).mean(),
        }


def power(seeds: range) -> Iterator[dict[str, Any]]:
    for signal in SIGNALS:
        shares = established(signal, SIZES, seeds).mean(axis=0)
        cohorts = (TrainingMatches.of(draw_matches(15, signal, seed), SETTINGS) for seed in seeds)
        advice = pl.Series(
            [train(data, SETTINGS, "").summary.more_players_needed for data in cohorts], dtype=pl.Int64
        )
        yield {
            "signal": signal,
            **{f"at {size}": share for size, share in zip(SIZES, shares, strict=True)},
            "median more advised at 15": advice.filter(advice > 0).median(),
            "no advice at 15": advice.is_null().mean(),
        }


def teams(seeds: range) -> Iterator[dict[str, Any]]:
    """Teams of five at different levels, known from the roster, from their games alone, or not at all."""
    no_team, no_game = pl.lit(None, pl.String).alias("team"), pl.lit(None, pl.Int64).alias("match_id")
    hidden = {"stated": [no_game], "from games": [no_team], "unknown": [no_team, no_game]}
    cases: list[tuple[Any, int]] = [("none", 20), ("independent", 20), ("independent", 60)]
    for signal, size in cases:
        cohorts = [draw_matches(size, signal, seed, has_teams=True) for seed in seeds]
        yield {"signal": signal, "players": size} | {
            name: np.mean([is_established(cohort.with_columns(columns)) for cohort in cohorts])
            for name, columns in hidden.items()
            if signal == "none" or name == "stated"
        }


def _on_new_players(cohort: pl.DataFrame, size: int) -> dict[str, float]:
    known, new = first_players(cohort, size), cohort.filter(pl.col("player_id").rle_id() >= max(SIZES))
    data, tested = TrainingMatches.of(known, SETTINGS), TrainingMatches.of(new, SETTINGS)
    widths = half_widths(hold_out(data, SETTINGS.seed).predicted - data.mmr, data.players, SETTINGS.interval)
    scorer = fit_rows(data).chosen
    errors = scorer.predict(tested.features, tested.roles) - tested.mmr
    player_errors = np.abs(player_means(errors, tested.players))
    is_covered = player_errors <= [half_width_for(widths, count) for count in np.bincount(tested.players)]
    thirds = tested.player_mmr.argsort().argsort() * 3 // NEW_PLAYERS
    subsets = Subsets(known.select(THESIS_METRICS).to_numpy(), data.mmr[:, None])
    by_thesis = subsets.predict(subsets.best("adjusted_r_squared"), new.select(THESIS_METRICS).to_numpy())
    return {
        "vai mae": player_errors.mean(),
        "best subset mae": np.abs(player_means(by_thesis[:, 0] - tested.mmr, tested.players)).mean(),
        "baseline mae": np.abs(tested.player_mmr - data.player_mmr.mean()).mean(),
        "players covered": is_covered.mean(),
        "matches covered": player_means(1.0 * (np.abs(errors) <= widths[1]), tested.players).mean(),
        **{name: is_covered[thirds == third].mean() for third, name in enumerate(("low", "middle", "high"))},
        "flagged": scorer.scaling.is_far(tested.features, tested.roles).mean(),
        "covered if established": is_covered.mean() if is_established(known) else np.nan,
    }


def accuracy(seeds: range) -> Iterator[dict[str, Any]]:
    """Error and coverage on players drawn afresh, beside the best-subset regression of Avemo (2015)."""
    for signal in SIGNALS:
        cohorts = [draw_matches(max(SIZES) + NEW_PLAYERS, signal, seed) for seed in seeds]
        for size in SIZES:
            figures = pl.DataFrame([_on_new_players(cohort, size) for cohort in cohorts]).fill_nan(None)
            yield {"signal": signal, "players": size, **figures.mean().row(0, named=True)}


def warnings(seeds: range) -> Iterator[dict[str, Any]]:
    """The identity warnings in honest rosters, and with one wrong name and one player under two."""
    for signal in SIGNALS:
        rows = []
        for seed in seeds:
            cohort = draw_matches(20, signal, seed, matches=6)
            names, honest = cohort["player_id"].to_list(), identify(cohort)
            names[0], names[-3:] = names[6], ["second account"] * 3
            muddled = identify(cohort.with_columns(player_id=pl.Series(names)))
            rows.append(
                {
                    "accuracy": honest.accuracy,
                    "rosters falsely warned": bool(honest.unlike_player or honest.same_person),
                    "wrong name found": cohort["recording_id"][0] in muddled.unlike_player,
                    "two names found": (names[-1], names[-4]) in muddled.same_person,
                }
            )
        yield {"signal": signal, **pl.DataFrame(rows).mean().row(0, named=True)}


def main() -> None:
    experiments = {experiment.__name__: experiment for experiment in (luck, power, teams, accuracy, warnings)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--cohorts", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.cohorts)
    with threadpool_limits(1):
        table = pl.DataFrame(experiments[arguments.experiment](seeds))
    with pl.Config(tbl_formatting="MARKDOWN", tbl_cols=-1, tbl_width_chars=250, float_precision=3):
        print(f"Simulated: {len(seeds)} cohorts from seed {seeds[0]}", table, sep="\n")


if __name__ == "__main__":
    main()
