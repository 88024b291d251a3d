"""The `hyperplanes` study: planes that separate higher-rated players from the rest (Avemo 2015, §4)."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from gazehouse.evaluation.held_out import player_folds
from gazehouse.evaluation.permutations import class_shuffles, permutation_test, shuffled_accuracy
from gazehouse.evaluation.players import Array, median_split
from gazehouse.evaluation.scores import Row, score_row, sentences, smallest_p_note
from gazehouse.processes import open_workers
from gazehouse.settings.avemo import HyperplaneSettings
from gazehouse.studies.avemo.matches import MetricMatches, metric_matches
from gazehouse.studies.avemo.planes import Planes, error_measures
from gazehouse.studies.avemo.search import Choice, Outcome, Search, method_of, order_by, search_both_methods
from gazehouse.studies.study import Results, StudyCohort, results_of
from gazehouse.tables import avemo
from gazehouse.tables.vocabulary import PROTOCOLS

MIN_CLASS_PLAYERS = 2
"""With one, the fold that tests a class has never seen it."""
_MEASURES = {
    "soft_margin": ("balanced_accuracy", "cross_border", "cross_margin", "theta"),
    "quotient": ("balanced_accuracy", "cross_border", "theta"),
}
_AS_PUBLISHED = (
    "as_published is the best of every combination, scored on matches that it mostly trained on; "
    "it is no error on a new player."
)
_ON_PLANE = "{:.0%} of the matches lie on the plane, and cross_border and theta count none as an error."
_KINDS = {
    "separating": "In some folds the training classes are separable, so many planes fit them without error.",
    "vote": "In some folds no plane beats w = 0, which only votes for the larger class.",
}


@threadpool_limits.wrap(1)  # The matrices are too small to share among threads.
def run(cohort: StudyCohort) -> Results:
    matches, settings = metric_matches(cohort), cohort.settings.hyperplanes
    if reason := matches.too_few(2 * MIN_CLASS_PLAYERS, metrics_needed=2):
        return _no_result(matches, reason)
    is_high, split_note = split_players(matches.player_mmr, settings.split_mmr)
    if _smaller_class(is_high) < MIN_CLASS_PLAYERS:
        return _no_result(
            matches, f"This needs {MIN_CLASS_PLAYERS} players in each class, and one has fewer."
        )
    folds = player_folds(matches.players, cohort.settings.models.seed)
    search = Search(matches.values, np.where(is_high, 1, -1)[matches.players], matches.players, folds)
    outcomes = list(search_both_methods(search, settings))
    shuffled = (
        _shuffled_accuracies(cohort, search, outcomes, matches.teams) if settings.permutations else None
    )
    planes = {(outcome.model, outcome.protocol): (outcome.whole, settings.c) for outcome in outcomes}
    for protocol in PROTOCOLS:
        small = method_of("soft_margin", settings.small_c, is_raw=protocol == "as_published")
        planes["soft_margin_small_c", protocol] = search.fit(small), settings.small_c
    note = sentences(split_note, matches.note)
    rows = {
        avemo.HYPERPLANE_SCORES: (row for each in outcomes for row in _scores(search, each, shuffled, note)),
        avemo.PLANES: plane_rows(matches, search, planes),
        avemo.RANKINGS: (row for each in outcomes for row in ranking_rows(matches, search, each)),
        avemo.PLAYER_ERRORS: (row for each in outcomes for row in player_rows(matches, search, each)),
        avemo.CLASS_PREDICTIONS: prediction_rows(matches, search, outcomes),
    }
    return results_of(avemo.HYPERPLANE_TABLES, rows)


def split_players(mmr: Array, split_mmr: float) -> tuple[Array, str | None]:
    """Whether each player is above the split, and a note if the median had to stand in for it."""
    if _smaller_class(mmr > split_mmr) >= MIN_CLASS_PLAYERS:
        return mmr > split_mmr, None
    is_high, median = median_split(mmr, mmr)
    return is_high, (
        f"A split at {split_mmr:g} MMR leaves a class under {MIN_CLASS_PLAYERS} players, "
        f"so the classes are split at the median, {median:g}."
    )


def _smaller_class(is_high: Array) -> int:
    return int(min(is_high.sum(), (~is_high).sum()))


def _shuffled_accuracies(
    cohort: StudyCohort, search: Search, outcomes: list[Outcome], teams: Array
) -> list[pl.DataFrame]:
    """Each method's nested balanced accuracy, for each other way of giving the classes to the players of a team."""
    settings, seed = cohort.settings.hyperplanes, cohort.settings.models.seed
    observed = {
        each.model: float(each.headline["balanced_accuracy"]) for each in outcomes if each.is_held_out
    }
    shuffles = class_shuffles(search.signs, search.players, settings.permutations, seed, teams)
    # The arrays are so small that threads would only wait for one another.
    with open_workers() as call:
        computes = {
            tuple(signs.tolist()): partial(
                call, _accuracies, replace(search, signs=signs), observed, settings
            )
            for signs in shuffles
        }
        return cohort.trials("Shuffling the classes", computes)


@threadpool_limits.wrap(1)
def _accuracies(search: Search, observed: Mapping[str, float], settings: HyperplaneSettings) -> pl.DataFrame:
    found = {}
    for model, accuracy in observed.items():
        choices = search.nested(method_of(model, settings.c), settings.inner_folds)
        predictions = (
            choice.plane.decisions(search.values[test])[0] > 0
            for choice, (_, test) in zip(choices, search.folds, strict=True)
        )
        found[model] = [
            shuffled_accuracy(accuracy, search.signs > 0, search.players, search.folds, predictions)
        ]
    return pl.DataFrame(found)


def _scores(
    search: Search, outcome: Outcome, shuffled: list[pl.DataFrame] | None, note: str | None
) -> Iterator[Row]:
    # The one rule that ignores gaze and is not biased by leaving a player out: always the larger class.
    votes = search.measure(np.array([[1], [-1]]) * np.ones(len(search.signs)), outcome.is_held_out)
    baselines = {"balanced_accuracy": 0.5} | {name: votes[name].min() for name in ("cross_border", "theta")}
    kinds = [choice.plane.kinds[0] for choice in outcome.choices]
    on_plane = outcome.headline["on_plane_share"]
    # An optimum rests on up to three matches anyway; more means that many share one value, such as 0.
    hides_errors = not outcome.is_held_out and on_plane * len(search.signs) > 3.5
    notes = [note, None if outcome.is_held_out else _AS_PUBLISHED]
    notes += [_ON_PLANE.format(on_plane)] if hides_errors else []
    notes += [text for kind, text in _KINDS.items() if kind in kinds]
    model, player_count = outcome.model, len(np.unique(search.players))
    for measure in _MEASURES[model]:
        value, p_value = outcome.headline[measure], None
        last = "No match is on the right side, so θ is infinite." if np.isinf(value) else None
        if shuffled is not None and outcome.is_held_out and measure == "balanced_accuracy":
            p_value = permutation_test(value, (trial[model].to_numpy() for trial in shuffled))
            last = smallest_p_note(1 / (1 + len(shuffled)))
        row = score_row("hyperplanes", model, outcome.protocol, measure, player_count, *notes, last)
        yield row | {"value": value, "baseline_value": baselines.get(measure), "p_value": p_value}


def _no_result(matches: MetricMatches, reason: str) -> Results:
    scores = [
        score_row("hyperplanes", model, protocol, measure, len(matches.player_ids), reason)
        for model, measures in _MEASURES.items()
        for protocol in PROTOCOLS
        for measure in measures
    ]
    return results_of(avemo.HYPERPLANE_TABLES, {avemo.HYPERPLANE_SCORES: scores})


def plane_rows(
    matches: MetricMatches, search: Search, fitted: Mapping[tuple[str, str], tuple[Planes, float]]
) -> Iterator[Row]:
    """`fitted` has the planes and C of each model and protocol."""
    for (model, protocol), (planes, c) in fitted.items():
        measures = search.measure(planes.decisions(search.values), is_held_out=False)
        for index, combination in enumerate(search.combinations):
            row = {"threshold": planes.thresholds[index], "plane_kind": planes.kinds[index], "c": c}
            row |= {f"training_{name}": values[index] for name, values in measures.items()}
            for place, column in enumerate(combination[combination >= 0], 1):
                row[f"metric_{place}"] = matches.metrics[column]
                row[f"weight_{place}"] = planes.weights[index, column]
            yield _row(matches, model, protocol, combination, row)


def ranking_rows(matches: MetricMatches, search: Search, outcome: Outcome) -> Iterator[Row]:
    is_pair = search.combinations[:, -1] < 0
    for group in (np.flatnonzero(is_pair), np.flatnonzero(~is_pair)):
        errors, thetas = outcome.measures["cross_border"][group], outcome.measures["theta"][group]
        ranks = (np.argsort(order_by(*keys)) + 1 for keys in ((errors, thetas), (thetas, errors)))
        for index, cross_border_rank, theta_rank in zip(group, *ranks, strict=True):
            row = {name: values[index] for name, values in outcome.measures.items()}
            row |= {"cross_border_rank": cross_border_rank, "theta_rank": theta_rank}
            yield _row(matches, outcome.model, outcome.protocol, search.combinations[index], row)


def player_rows(matches: MetricMatches, search: Search, outcome: Outcome) -> Iterator[Row]:
    def errors(choice: Choice, counted: Array, trained_on: int) -> Row:
        decisions = choice.plane.decisions(search.values[counted])[0]
        players = search.players[counted] if outcome.is_held_out else None
        row: Row = error_measures(search.signs[counted], decisions, players)
        row |= {
            "plane_kind": choice.plane.kinds[0],
            "match_count": len(counted),
            "training_match_count": trained_on,
        }
        for name in ("cross_border", "cross_margin"):
            row[f"{name}_count"] = count = round(row[name] * len(counted))
            row[f"{name}_of_training"] = None if outcome.is_held_out else count / trained_on
        return _row(matches, outcome.model, outcome.protocol, search.combinations[choice.combination], row)

    every_match, best = np.arange(len(search.signs)), outcome.choices[0].combination
    if not outcome.is_held_out:
        yield errors(Choice(best, outcome.whole.only(best)), every_match, len(every_match)) | {"position": 0}
    positions = np.argsort(np.argsort(matches.player_mmr, kind="stable")) + 1
    for choice, (train, test) in zip(outcome.choices, search.folds, strict=True):
        for player in np.unique(search.players[test]):
            own = np.flatnonzero(search.players == player)
            yield errors(choice, own if outcome.is_held_out else every_match, len(train)) | {
                "position": positions[player],
                "player_id": matches.player_ids[player],
                "mmr": round(float(matches.player_mmr[player])),
                "is_high": search.signs[own[0]] > 0,
            }


def prediction_rows(matches: MetricMatches, search: Search, outcomes: list[Outcome]) -> Iterator[Row]:
    fitted = {outcome.model: outcome.decisions for outcome in outcomes if not outcome.is_held_out}
    for outcome in (outcome for outcome in outcomes if outcome.is_held_out):
        yield from matches.with_columns(
            outcome.model,
            is_high=search.signs > 0,
            fitted_decision=fitted[outcome.model],
            held_out_decision=outcome.decisions,
            is_predicted_high=outcome.decisions > 0,
        )


def _row(matches: MetricMatches, model: str, protocol: str, combination: Array, values: Row) -> Row:
    # The quotient method has neither a margin nor a C.
    if model == "quotient":
        values = {name: value for name, value in values.items() if name != "c" and "cross_margin" not in name}
    return (
        {"model": model, "protocol": protocol} | matches.metric_list(combination[combination >= 0]) | values
    )
