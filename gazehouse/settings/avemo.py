"""The settings of the studies from Avemo (2015)."""

from typing import Annotated

from pydantic import Field

from gazehouse.settings.section import Section

Level = Annotated[float, Field(gt=0, lt=1)]
Penalty = Annotated[float, Field(ge=1e-6, le=1e6)]


class RegressionSettings(Section):
    keep_below_p: Level = 0.05
    confidence: Level = 0.95
    permutations: Annotated[int, Field(ge=0)] | None = None
    """As `[models]` unless given; 0 leaves the test out."""


class HyperplaneSettings(Section):
    split_mmr: Annotated[int, Field(ge=0)] = 4000
    c: Penalty = 100
    small_c: Penalty = 1
    inner_folds: Annotated[int, Field(ge=2)] = 3
    permutations: Annotated[int, Field(ge=0)] = 20
    """Each repeats the nested search, so there are few; 0 leaves the test out."""
