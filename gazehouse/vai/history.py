"""Model history in the lake, and training only when the labelled data, the settings or the asset's version changed."""

import polars as pl
from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from gazehouse.fingerprints import fingerprint
from gazehouse.settings.models import ModelSettings
from gazehouse.store.atomic import remove_abandoned
from gazehouse.store.database import frame_of
from gazehouse.store.lake import Lake
from gazehouse.tables.vai import VAI_MODELS
from gazehouse.vai.fitted import Model, Summary
from gazehouse.vai.matches import TrainingMatches
from gazehouse.vai.training import train

_CURRENT, _HISTORY = "models/current", "models/history"


class _Current(BaseModel):
    model: Model | None = None


def stored_model(lake: Lake) -> Model | None:
    return lake.read(_CURRENT, _Current, unless_damaged=True).model


def update_model(
    lake: Lake, matches: pl.DataFrame, settings: ModelSettings, version: int, force: bool = False
) -> Model:
    """The stored model if it is of these matches, else a new one, which is stored."""
    data = TrainingMatches.of(matches, settings)
    model_id = fingerprint(data.fingerprint, settings, version)
    remove_abandoned(lake.root / "models")
    model = stored_model(lake)
    if force or model is None or model.summary.model_id != model_id:
        # The matrices are small, and one thread sums in the same order on every run.
        with threadpool_limits(1):
            model = train(data, settings, model_id)
        # A model that was trained before keeps its first date.
        if earlier := lake.read_all(_HISTORY, Summary)[0].get(model_id):
            model.summary.computed_at = earlier.computed_at
        lake.write(_CURRENT, _Current(model=model))
    lake.write(f"{_HISTORY}/{model_id}", model.summary)
    return model


def models_table(lake: Lake, current: Model) -> pl.DataFrame:
    summaries = lake.read_all(_HISTORY, Summary)[0].values()
    rows = (dict(each, is_current=each.model_id == current.summary.model_id) for each in summaries)
    return frame_of(VAI_MODELS, rows).sort("computed_at", "model_id")
