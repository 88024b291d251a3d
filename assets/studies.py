"""The theses' studies. They read the published warehouse, and hold the lock only to load and publish."""

import dagster as dg

from assets.factory import Built, Events, Inputs, declared, table_assets, write_and_audit
from assets.publication import PUBLISHED, publish_if_changed
from gazehouse.store.warehouse import Warehouse
from gazehouse.studies.runner import run_study
from gazehouse.tables.catalog import SCORE_TABLES, STUDY_TABLES
from gazehouse.tables.scores import MODEL_SCORES


def _study(name: str) -> dg.AssetsDefinition:
    inputs: Inputs = {table: [PUBLISHED] for table in STUDY_TABLES[name]}
    identifier = name.replace("-", "_")

    @dg.multi_asset(
        name=f"study_{identifier}",
        **declared(inputs, f"study_{identifier}", ["pytorch" if name == "lstm" else "scikitlearn"]),
    )
    def study(context: dg.AssetExecutionContext, warehouse: dg.ResourceParam[Warehouse]) -> Events:
        warehouse.release()
        built = run_study(warehouse, name) if context.selected_asset_keys else None
        events = write_and_audit(context, warehouse, inputs, built)
        # Each study publishes for itself, so that one which fails or runs long keeps back no other.
        if all(event.passed for event in events if isinstance(event, dg.AssetCheckResult)):
            publish_if_changed(warehouse)
        yield from events

    return study


study_assets = [_study(name) for name in STUDY_TABLES]


@table_assets({MODEL_SCORES: SCORE_TABLES}, "reports", kinds=["sql"])
def unite_scores(warehouse: Warehouse) -> Built:
    """A view over every model's scores, so it is never behind them."""
    return {}
