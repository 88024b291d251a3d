"""How a function that builds tables becomes a Dagster asset: written, audited and described the same way."""

import re
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import dagster as dg
import polars as pl

from expectations.checks import check_specs, run_checks
from gazehouse.store.database import Database
from gazehouse.store.publishing import require_audited
from gazehouse.store.warehouse import Warehouse
from gazehouse.tables.catalog import LAGGING_TABLES
from gazehouse.tables.declaration import Table

Inputs = Mapping[Table, Sequence[Table | str]]
"""Each table, and the tables or other assets that it is made from."""
Built = Mapping[str, pl.DataFrame] | int
"""The rows of whole tables by name; or, for tables updated in place, how many recordings were computed."""
Events = Iterator[dg.MaterializeResult | dg.AssetCheckResult]

PREVIEW_ROWS = 5


def table_assets(
    inputs: Inputs, group: str, kinds: Sequence[str] = ("polars",)
) -> Callable[[Callable[[Warehouse], Built]], dg.AssetsDefinition]:
    """Decorate a function that builds these tables together."""

    def decorate(build: Callable[[Warehouse], Built]) -> dg.AssetsDefinition:
        @dg.multi_asset(name=build.__name__, description=build.__doc__, **declared(inputs, group, kinds))
        def asset(context: dg.AssetExecutionContext, warehouse: dg.ResourceParam[Warehouse]) -> Events:
            built = None
            if context.selected_asset_keys:
                upstream = {name for sources in inputs.values() for name in _names(sources)}
                require_audited(warehouse.database, sorted(upstream - {table.name for table in inputs}))
                built = build(warehouse)
            yield from write_and_audit(context, warehouse, inputs, built)

        return asset

    return decorate


def declared(inputs: Inputs, group: str, kinds: Sequence[str]) -> dict[str, Any]:
    """The arguments of `multi_asset` that come from the tables' declarations."""
    specs = [
        dg.AssetSpec(
            table.name,
            deps=_names(sources),
            description=table.grain,
            group_name=group,
            kinds={*kinds, "duckdb"},
            metadata={"dagster/column_schema": column_schema(table), "dagster/table_name": table.name},
            skippable=True,
        )
        for table, sources in inputs.items()
    ]
    return {
        "specs": specs,
        "check_specs": [spec for table in inputs for spec in check_specs(table)],
        "can_subset": True,
    }


def column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name,
                column.type,
                column.comment,
                dg.TableColumnConstraints(column.is_nullable, table.key == (column.name,)),
            )
            for column in table.columns
        ]
    )


def write_and_audit(
    context: dg.AssetExecutionContext, warehouse: Warehouse, inputs: Inputs, built: Built | None
) -> list[dg.MaterializeResult | dg.AssetCheckResult]:
    """Tables that are built together are all written, so that they agree; only the selected are reported."""
    database = warehouse.database
    for table, sources in inputs.items() if built is not None else ():
        if isinstance(built, Mapping) and not table.is_view and not table.is_per_recording:
            database.replace(table, built[table.name], keeps_last_audited=table in LAGGING_TABLES)
        database.settle(table, _names(sources))
    events: list[dg.MaterializeResult | dg.AssetCheckResult] = []
    for table in inputs:
        if dg.AssetKey(table.name) in context.selected_asset_keys:
            metadata = _description(database, table) | (
                {"recordings_computed": built} if isinstance(built, int) else {}
            )
            events.append(dg.MaterializeResult(asset_key=table.name, metadata=metadata))
        events += run_checks(context, warehouse, table)
    return events


def _names(sources: Sequence[Table | str]) -> list[str]:
    return [source if isinstance(source, str) else source.name for source in sources]


def _description(database: Database, table: Table) -> dict[str, Any]:
    counting = f"SELECT count(*) FROM {table.name}"
    if table.name == "gaze_samples":
        # Counting through the view would open every file in the lake.
        counting = "SELECT coalesce(sum(sample_count), 0) FROM (SELECT DISTINCT samples_file, sample_count FROM recording_plans)"
    rows = [table.column_names, ["---"] * len(table.columns)]
    rows += [
        [_as_text(value) for value in row] for row in database.rows(f"FROM {table.name} LIMIT {PREVIEW_ROWS}")
    ]
    preview = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return {"dagster/row_count": int(database.rows(counting)[0][0]), "preview": dg.MetadataValue.md(preview)}


def _as_text(value: object) -> str:
    """A cell that Markdown shows as it is."""
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", " ".join(text[:80].split()))
