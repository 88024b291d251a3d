"""Training: predictions for held-out players, the test, the intervals and the learning curve."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gazehouse.evaluation.held_out import Split, baseline_predictions, held_out_predictions, player_folds
from gazehouse.evaluation.permutations import smallest_p
from gazehouse.evaluation.players import Array, player_means
from gazehouse.evaluation.scores import mae
from gazehouse.evaluation.set_up import set_up_predictions
from gazehouse.settings.models import ModelSettings
from gazehouse.timestamps import now
from gazehouse.vai.candidates import Fit, fit_best
from gazehouse.vai.fitted import CurvePoint, Model, Scorer, Summary
from gazehouse.vai.intervals import half_widths
from gazehouse.vai.learning_curve import curve_splits, players_needed
from gazehouse.vai.matches import CORE_FEATURES, TrainingMatches
from gazehouse.vai.verdict import HeldOutEvidence, fewest_players, judge, permutation_p_value

MAX_LEAVE_ONE_OUT = 80
"""Closed forms are quick enough to leave out one player at a time well beyond the usual 20."""


@dataclass(frozen=True)
class HeldOut:
    """For each match, what models that never saw its player say."""

    predicted: Array
    baseline: Array
    by_candidate: dict[str, Array]
    scorers: list[Scorer]
    folds: list[Split]


def fit_rows(data: TrainingMatches, rows: Array | slice = slice(None)) -> Fit:
    return fit_best(data.features[rows], data.mmr[rows], data.players[rows], data.roles[rows], CORE_FEATURES)


def _mae(data: TrainingMatches, predicted: Array, rows: Array | slice = slice(None)) -> float:
    return round(float(mae(data.mmr[rows], predicted, data.players[rows])), 3)


def hold_out(data: TrainingMatches, seed: int) -> HeldOut:
    folds = player_folds(data.players, seed, MAX_LEAVE_ONE_OUT)
    fits = [fit_rows(data, train) for train, _ in folds]

    def predict(_: Array, test: Array, scorer: Scorer) -> Array:
        return scorer.predict(data.features[test], data.roles[test])

    offered = [{scorer.candidate: scorer for scorer in fit.offered} for fit in fits]
    by_candidate = {
        name: held_out_predictions(predict, folds, [fold[name] for fold in offered])
        for name in offered[0]
        if all(name in fold for fold in offered)
    }
    chosen, baseline = [fit.chosen for fit in fits], baseline_predictions(data.mmr, data.players, folds)
    return HeldOut(held_out_predictions(predict, folds, chosen), baseline, by_candidate, chosen, folds)


def gather_evidence(data: TrainingMatches, held_out: HeldOut, settings: ModelSettings) -> HeldOutEvidence:
    within = across = permutation_p_value(data, settings)
    if len(set(data.strata)) > 1:
        across = permutation_p_value(data, settings, within_strata=False)
    return HeldOutEvidence(_mae(data, held_out.predicted), _mae(data, held_out.baseline), within, across)


def train(data: TrainingMatches, settings: ModelSettings, model_id: str) -> Model:
    players, skill = len(data.player_ids), data.player_mmr
    evidence, lift = None, np.zeros(players)
    figures: dict[str, Any] = {}
    parts: dict[str, Any] = {}
    if players >= 2:
        held_out, final = hold_out(data, settings.seed), fit_rows(data).chosen
        evidence = gather_evidence(data, held_out, settings)
        lift = player_means(held_out.predicted - held_out.baseline, data.players)
        figures = asdict(evidence) | {
            "candidate": final.candidate,
            "set_up_mae": _mae(data, set_up_predictions(skill, data.set_ups)[data.players]),
            "smallest_p_value": round(smallest_p(skill, settings.permutations, data.strata), 6),
        }
        parts = {
            "scorers": [*held_out.scorers, final],
            "fold_of": {
                data.player_ids[player]: fold
                for fold, (_, test) in enumerate(held_out.folds)
                for player in data.players[test]
            },
            "half_widths": half_widths(held_out.predicted - data.mmr, data.players, settings.interval),
            "candidate_maes": {name: _mae(data, own) for name, own in held_out.by_candidate.items()},
            "learning_curve": list(_learning_curve(data, held_out, settings.seed)),
        }
    verdict = judge(data, evidence, settings)
    is_established = verdict.status == "established"
    needed = {
        "established": 0,
        "too_few_players": max(1, fewest_players(settings) - players),
        "no_signal": players_needed(lift, skill, settings.nightly_significance),
    }
    summary = Summary(
        model_id=model_id,
        is_established=is_established,
        status=verdict.status,
        verdict=verdict.sentence,
        set_up_verdict=verdict.set_up_sentence,
        can_rank=is_established and players >= settings.min_players_to_rank,
        player_count=players,
        match_count=len(data.mmr),
        set_up_count=len(set(data.set_ups)),
        team_count=data.team_count,
        match_kind=data.kind,
        more_players_needed=needed.get(verdict.status),
        data_fingerprint=data.fingerprint,
        settings=settings.model_dump_json(),
        is_simulated=data.is_simulated,
        computed_at=now(),
        **figures,
    )
    return Model(summary=summary, **parts)


def _learning_curve(data: TrainingMatches, held_out: HeldOut, seed: int) -> Iterator[CurvePoint]:
    def errors(train: Array, test: Array) -> tuple[float, float]:
        scorer = fit_rows(data, train).chosen
        predicted = scorer.predict(data.features[test], data.roles[test])
        return _mae(data, predicted, test), _mae(data, np.array(scorer.training_mean), test)

    for size, splits in curve_splits(data.players, seed):
        error, baseline = np.mean([errors(*split) for split in splits], axis=0).round(3)
        yield CurvePoint(player_count=size, held_out_mae=error, baseline_mae=baseline)
    # The last point is the headline evaluation itself.
    size = min(len(np.unique(data.players[train])) for train, _ in held_out.folds)
    error, baseline = _mae(data, held_out.predicted), _mae(data, held_out.baseline)
    yield CurvePoint(player_count=size, held_out_mae=error, baseline_mae=baseline)
