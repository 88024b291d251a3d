"""The pages that coaches and players open."""

import dagster as dg

from assets.publication import PUBLISHED
from gazehouse.reports.drawing import draw_reports
from gazehouse.store.publishing import require_audited
from gazehouse.store.warehouse import Warehouse
from gazehouse.tables.catalog import INGEST_TABLES
from gazehouse.tables.scores import MODEL_SCORES


@dg.asset(deps=[PUBLISHED, MODEL_SCORES.name], group_name="reports", kinds={"html"})
def reports(
    context: dg.AssetExecutionContext, warehouse: dg.ResourceParam[Warehouse]
) -> dg.MaterializeResult:
    """reports/index.html and the pages under it. Only those that would change are drawn."""
    require_audited(warehouse.database, [table.name for table in INGEST_TABLES])
    drawing = draw_reports(warehouse.database, warehouse.home, warehouse.settings, warehouse.progress)
    for table, markdown in drawing.previews.items():
        context.log_event(dg.AssetObservation(table, metadata={"chart": dg.MetadataValue.md(markdown)}))
    if failed := drawing.failed_recordings:
        warehouse.say(
            f"{len(failed)} of the match pages could not be drawn, such as that of {failed[0]}; each says why."
        )
    return dg.MaterializeResult(
        metadata={
            "path": dg.MetadataValue.path(warehouse.home.reports / "index.html"),
            "pages_drawn": len(drawing.drawn),
            "pages_deleted": drawing.deleted_count,
            "pages_failed": len(failed),
        }
    )
