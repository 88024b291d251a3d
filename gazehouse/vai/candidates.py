"""The candidate models and the choice among them, all in closed form.

Each is a ridge regression of a player's rating on the mean of some map of their matches. A `Design` holds
whatever does not depend on the ratings, so a thousand shuffles cost a few matrix products.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gazehouse.evaluation.players import Array, player_means, player_weights
from gazehouse.vai.fitted import Scaling, Scorer, gaussian_kernel

PENALTIES = np.array([10, 3, 1, 0.3])
"""In units of the inputs' total variance between players. The heaviest is first, so that it wins a tie."""
MAX_LANDMARKS = 60
MIN_PLAYERS_IN_ROLE = 5


@dataclass(frozen=True)
class Candidate:
    name: str
    form: Literal["means", "matches", "kernel"]
    reads_all: bool = False
    """Whether it reads every feature, or only the core ones."""
    is_by_role: bool = False
    """Whether a feature is measured from its role's mean. Role itself thus predicts nothing."""

    @property
    def is_plain(self) -> bool:
        return not (self.reads_all or self.is_by_role or self.form == "kernel")


CANDIDATES = (
    Candidate("ridge_on_player_means", "means"),
    Candidate("ridge_on_matches", "matches"),
    Candidate("ridge_within_role", "means", is_by_role=True),
    Candidate("ridge_on_player_means_with_habits", "means", reads_all=True),
    Candidate("ridge_on_matches_with_habits", "matches", reads_all=True),
    Candidate("kernel_ridge", "kernel"),
    Candidate("kernel_ridge_with_habits", "kernel", reads_all=True),
)
"""Simplest first."""


def fit_scaling(features: Array, weights: Array) -> Scaling:
    known = ~np.isnan(features) * weights[:, None]
    filled, total = np.nan_to_num(features), np.maximum(known.sum(axis=0), 1e-12)
    centre = (filled * known).sum(axis=0) / total
    scale = np.sqrt(((filled - centre) ** 2 * known).sum(axis=0) / total)
    inverse = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 1e-9 * (1 + np.abs(centre)))
    return Scaling(centre=centre.tolist(), inverse_scale=inverse.tolist())


class Design:
    """`inputs` are scaled matches, each player's together, starting at the rows `starts`."""

    def __init__(self, candidate: Candidate, scaling: Scaling, inputs: Array, starts: Array) -> None:
        self.candidate, self.scaling = candidate, scaling
        counts = np.diff(starts, append=len(inputs))[:, None]
        means = np.add.reduceat(inputs, starts) / counts
        self.landmarks, to_basis = means[:0], np.eye(inputs.shape[1])
        if candidate.form == "kernel":
            # Nyström's map: the kernel to each landmark, whitened by the landmarks' own.
            self.landmarks = means[:: -(-len(means) // MAX_LANDMARKS)]
            values, vectors = np.linalg.eigh(gaussian_kernel(self.landmarks, self.landmarks))
            to_basis = vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8])
            means = np.add.reduceat(gaussian_kernel(inputs, self.landmarks), starts) / counts
        self._centre = means.mean(axis=0)
        between = (means - self._centre) @ to_basis
        scatter = between.T @ between
        self.penalties = PENALTIES * max(np.trace(scatter) / len(means), 1e-9)
        if candidate.form == "matches":
            # Fitting every match, weighted by player, only adds their scatter about each player's mean.
            centred = inputs - self._centre
            scatter = centred.T @ (centred / np.repeat(counts, counts[:, 0], axis=0))
        values, vectors = np.linalg.eigh(scatter)
        self._axes, self._to_axes = between @ vectors, to_basis @ vectors
        self._shrink = 1 / (values.clip(0) + self.penalties[:, None])

    def left_out_errors(self, skills: Array) -> Array:
        """Squared, by penalty, player and column of `skills`: each player's when the fit leaves them out."""
        centred = skills - skills.mean(axis=0)
        shrunk = self._axes * self._shrink[:, None, :]
        leverage = (shrunk * self._axes).sum(axis=2) + 1 / len(skills)
        errors = shrunk @ (self._axes.T @ centred)
        errors -= centred
        errors /= np.maximum(1 - leverage, 1e-12)[:, :, None]
        return np.square(errors, out=errors)

    def fit(self, skill: Array, penalty: int) -> Scorer:
        weights = self._to_axes @ (self._shrink[penalty] * (self._axes.T @ (skill - skill.mean())))
        return Scorer(
            candidate=self.candidate.name,
            penalty=self.penalties[penalty],
            scaling=self.scaling,
            landmarks=self.landmarks.tolist(),
            weights=weights.tolist(),
            offset=self._centre @ weights,
            training_mean=skill.mean(),
        )


def designs_of(features: Array, players: Array, roles: Array, core: int) -> list[Design]:
    """Those of the candidates that this data allows. The first `core` features are the core ones."""
    order = np.argsort(players, kind="stable")
    features, players, roles = features[order], players[order], roles[order]
    starts, weights = np.unique(players, return_index=True)[1], player_weights(players)
    whole = fit_scaling(features, weights)
    narrow = Scaling(centre=whole.centre[:core], inverse_scale=whole.inverse_scale[:core])
    inputs = whole.inputs(features, roles)
    offsets = {
        int(role): np.average(inputs[rows, :core], axis=0, weights=weights[rows]).tolist()
        for role in np.unique(roles[roles > 0])
        if len(np.unique(players[rows := roles == role])) >= MIN_PLAYERS_IN_ROLE
    }
    designs = []
    for candidate in CANDIDATES:
        if candidate.is_by_role:
            if len(offsets) > 1:
                by_role = narrow.model_copy(update={"role_offsets": offsets})
                designs.append(Design(candidate, by_role, by_role.inputs(features, roles), starts))
        elif not candidate.reads_all:
            designs.append(Design(candidate, narrow, inputs[:, :core], starts))
        elif core < features.shape[1]:
            designs.append(Design(candidate, whole, inputs, starts))
    return designs


def choose(designs: Sequence[Design], skill: Array) -> tuple[int, list[int]]:
    """The simplest design within one standard error of the best, and every design's best penalty."""
    errors = np.stack([design.left_out_errors(skill[:, None])[:, :, 0] for design in designs])
    penalties = errors.mean(axis=2).argmin(axis=1)
    errors = errors[np.arange(len(designs)), penalties]
    excess = errors - errors[errors.mean(axis=1).argmin()]
    noise = excess.std(axis=1) / np.sqrt(max(1, len(skill) - 1))
    return int((excess.mean(axis=1) <= noise + 1e-9 * errors.mean()).argmax()), penalties.tolist()


class Fit(NamedTuple):
    chosen: Scorer
    offered: list[Scorer]
    """Every candidate, at its own best penalty."""


def fit_best(features: Array, mmr: Array, players: Array, roles: Array, core: int) -> Fit:
    designs, skill = designs_of(features, players, roles, core), player_means(mmr, players)
    chosen, penalties = choose(designs, skill)
    offered = [design.fit(skill, penalty) for design, penalty in zip(designs, penalties, strict=True)]
    return Fit(offered[chosen], offered)
