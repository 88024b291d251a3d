"""The main chart of each table, as Markdown for Dagster's UI. None names a player."""

import base64

from gazehouse.reports import study_charts
from gazehouse.reports.charts import transition_matrix
from gazehouse.reports.heatmaps import Heatmap
from gazehouse.reports.quality import quality_chart
from gazehouse.reports.screens import Outline, heatmap
from gazehouse.reports.squad import totals
from gazehouse.settings import Settings
from gazehouse.store.database import Reader

_POOLED_TRANSITIONS = """
    SELECT from_aoi, to_aoi, sum(transition_count) / sum(sum(transition_count)) OVER (PARTITION BY from_aoi)
    FROM transitions GROUP BY from_aoi, to_aoi
"""


def previews(
    database: Reader, settings: Settings, cohort: Heatmap | None, outline: Outline
) -> dict[str, str]:
    """By table. A table with nothing to show is left out."""
    if not (summary := totals(database))["recording_count"]:
        return {}
    charts = {
        "recordings": {"The quality rules": quality_chart(database, settings.quality)},
        "player_vai": study_charts.vai_charts(database),
        "regression_predictions": study_charts.regression_charts(database),
        "hyperplane_planes": study_charts.plane_charts(database),
        "rank_heatmaps": study_charts.rank_heatmaps(database, outline),
    }
    for table in ("gaze_bin_confusions", "lstm_confusions"):
        charts[table] = {
            f"`{model}`, on held-out players": chart
            for model, protocols in study_charts.confusion_charts(database, table).items()
            if (chart := protocols.get("held_out_players"))
        }
    if cohort:
        shares = {(left, entered): share for left, entered, share in database.rows(_POOLED_TRANSITIONS)}
        charts["transitions"] = {"From each row's area to each column's": transition_matrix(shares)}
        label = "Where the cohort looks"
        charts["fixations"] = {label: heatmap(cohort.shares, cohort.shares.max(), cohort.outline, label)}
    simulated = " (simulated gaze)" * summary["is_simulated"]
    return {
        table: "\n\n".join(
            f"{caption}{simulated}\n\n![{chart.label}]"
            f"(data:image/svg+xml;base64,{base64.b64encode(chart.as_file().encode()).decode()})"
            for caption, chart in captioned.items()
        )
        for table, captioned in charts.items()
        if captioned
    }
