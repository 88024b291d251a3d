"""What stands out from match-to-match noise: a player against stronger ones, and a week against earlier ones."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtr

from gazehouse.reports.wording import METRICS

FEWEST_PEERS = 3
"""The mean of fewer would say little, and would give one teammate's gaze away."""
SHOWN_HABITS = 3
LEVEL = 0.05 / len(METRICS)
"""Every metric is tried, so each must pass a stricter test (Bonferroni)."""
_SAME_HABIT = {
    "mean_fixation_ms": "fixations_per_min",
    "changes_not_to_world_per_min": "region_changes_per_min",
}
"""Metrics that mostly restate another, so that only the larger of the two is shown."""


class Peers(NamedTuple):
    players: list[str]
    name: str


class Habit(NamedTuple):
    metric: str
    value: float
    peers_value: float


def peers_of(player: str, ratings: Mapping[str, int | None]) -> Peers | None:
    """Those rated higher; or, for the unrated and those near the top, the highest-rated of the others."""
    rated = {name: mmr for name, mmr in ratings.items() if mmr is not None and name != player}
    if len(rated) < FEWEST_PEERS:
        return None
    own = ratings.get(player)
    higher = [name for name, mmr in rated.items() if own is not None and mmr > own]
    if len(higher) >= FEWEST_PEERS:
        return Peers(higher, "higher-rated players")
    count = max(FEWEST_PEERS, len(rated) // 3) if own is None else FEWEST_PEERS
    lowest = sorted(rated.values())[-count]
    return Peers([name for name, mmr in rated.items() if mmr >= lowest], "the top-rated other players")


def is_beyond_noise(errors: float | None, baseline_match_count: int) -> bool:
    """Of a `change_in_errors`, whose noise is known only as well as the baseline's few matches tell it."""
    return errors is not None and bool(2 * stdtr(baseline_match_count - 1, -abs(errors)) < LEVEL)


class Habits:
    """Every player's mean of each metric, and how much one player's matches differ from one another."""

    def __init__(self, match_metrics: pl.DataFrame) -> None:
        players, metrics = match_metrics.group_by("player_id", maintain_order=True), pl.col(*METRICS)
        means = players.agg(metrics.mean())
        self._rows = {player: row for row, player in enumerate(means["player_id"])}
        self._means, self._counts, self._variances = (
            each.select(metrics).to_numpy().astype(float)
            for each in (means, players.agg(metrics.count()), players.agg(metrics.var()).fill_null(0))
        )
        freedom = (self._counts - 1).clip(0)
        self._freedom = freedom.sum(axis=0)
        self._pooled = (self._variances * freedom).sum(axis=0) / self._freedom.clip(1)
        self.knows_noise = bool(self._freedom.any())

    def differing(self, player: str, peers: Peers) -> list[Habit]:
        """The largest clear differences from the mean of the peers' means, in units of a match's noise."""
        own, others = self._rows[player], [self._rows[name] for name in peers.players]
        counts = self._counts[others]
        is_known = counts > 0
        known = is_known.sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            theirs = np.nansum(self._means[others], axis=0) / known
            # A few matches can agree by luck, so a player's noise is never taken as less than the cohort's.
            noise = np.maximum(self._variances[own], self._pooled) / self._counts[own]
            noise += self._pooled * (is_known / counts.clip(1)).sum(axis=0) / known**2
            differences = np.abs(self._means[own] - theirs)
            errors, sizes = differences / np.sqrt(noise), differences / np.sqrt(self._pooled)
        is_clear = (2 * stdtr(self._freedom, -errors) < LEVEL) & (known >= FEWEST_PEERS) & (noise > 0)
        names, habits = list(METRICS), dict[str, Habit]()
        for at in np.argsort(-sizes, kind="stable"):
            if is_clear[at]:
                habit = Habit(names[at], round(float(self._means[own, at]), 6), round(float(theirs[at]), 6))
                habits.setdefault(_SAME_HABIT.get(habit.metric, habit.metric), habit)
        return list(habits.values())[:SHOWN_HABITS]
