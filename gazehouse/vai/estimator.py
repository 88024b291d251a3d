"""The VAI's model as a scikit-learn estimator. It is slow to import, so the pipeline does without it."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gazehouse.evaluation.players import Array
from gazehouse.vai.candidates import fit_best


class VaiRegressor(RegressorMixin, BaseEstimator):
    """Scales, imputes, chooses a candidate and its penalty by leaving players out, and fits it.

    The simpler candidates read only the first `core_features` columns, or all of them for `None`.
    `scorer_` is the chosen model, and `scorers_` holds every candidate at its own best penalty.
    """

    def __init__(self, core_features: int | None = None) -> None:
        self.core_features = core_features

    def fit(
        self, X: ArrayLike, y: ArrayLike, players: ArrayLike | None = None, roles: ArrayLike | None = None
    ) -> Self:
        """Without `players`, each row is one. `roles` run from 1 to 5, with 0 for unknown."""
        features, mmr = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_all_finite="allow-nan")
        groups = np.arange(len(mmr)) if players is None else np.asarray(players)
        core = self.core_features or features.shape[1]
        self.scorer_, self.scorers_ = fit_best(features, mmr, groups, _roles(roles, len(mmr)), core)
        return self

    def predict(self, X: ArrayLike, roles: ArrayLike | None = None) -> Array:
        check_is_fitted(self)
        features = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return self.scorer_.predict(features, _roles(roles, len(features)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _roles(roles: ArrayLike | None, count: int) -> Array:
    return np.zeros(count, int) if roles is None else np.asarray(roles)
