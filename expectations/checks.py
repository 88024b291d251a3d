"""The suites as Dagster asset checks."""

from collections.abc import Iterator

import dagster as dg

from expectations.audit import Verdict, audit, warn
from expectations.rules import WARNINGS
from gazehouse.store.warehouse import Warehouse
from gazehouse.tables.declaration import Table

BLOCKING = "expectations"
WARNING = "data_quality"


def check_specs(table: Table, asset: str | None = None) -> Iterator[dg.AssetCheckSpec]:
    description = "Keys, types, ranges and identities. A failure means that the pipeline is wrong, and stops publication."
    yield dg.AssetCheckSpec(BLOCKING, asset=asset or table.name, blocking=True, description=description)
    if rules := [rule.description for rule in WARNINGS if rule.table == table.name]:
        yield dg.AssetCheckSpec(
            WARNING, asset=table.name, description=f"{'. '.join(rules)}. A failure only warns."
        )


def run_checks(
    context: dg.AssetExecutionContext, warehouse: Warehouse, table: Table, asset: str | None = None
) -> list[dg.AssetCheckResult]:
    """The selected checks' results. New rows are audited even where their check is not selected."""
    key = dg.AssetKey(asset or table.name)
    selected = {check.name for check in context.selected_asset_check_keys if check.asset_key == key}
    is_check_alone = BLOCKING in selected and key not in context.selected_asset_keys
    verdicts = {BLOCKING: audit(warehouse, table, everything=is_check_alone)}
    if WARNING in selected:
        verdicts[WARNING] = warn(warehouse, table)
    return [_result(key, name, verdicts[name]) for name in sorted(selected)]


def _result(key: dg.AssetKey, name: str, verdict: Verdict) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=key,
        check_name=name,
        passed=verdict.has_passed,
        severity=dg.AssetCheckSeverity.ERROR if name == BLOCKING else dg.AssetCheckSeverity.WARN,
        description="; ".join(verdict.failures)
        or ("All were met." if verdict.results else "No rows are new since the last audit."),
        metadata={
            "rows_checked": verdict.row_count,
            "expectations": len(verdict.results),
            **({"offending_keys": dg.MetadataValue.json(verdict.failures)} if verdict.failures else {}),
        },
    )
