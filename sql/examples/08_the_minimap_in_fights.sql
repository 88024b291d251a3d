-- Looks at the minimap a minute, in each context. Time dead rests on estimated respawns.
WITH rates AS (
    SELECT
        player_id,
        context,
        sum(minimap_visits_per_min * context_metrics.valid_minutes) / sum(context_metrics.valid_minutes) AS rate
    FROM context_metrics
    JOIN recordings USING (recording_id)
    GROUP BY ALL
)

PIVOT rates ON context IN ('otherwise', 'fight', 'before_death', 'dead') USING round(first(rate), 1)
ORDER BY player_id
