WITH means AS (
    SELECT player_id, role, metric, value
    FROM player_summaries
    UNPIVOT (
        value FOR metric IN (
            COLUMNS(* EXCLUDE (player_id, mmr, role, match_count, valid_minutes, last_played_on, is_simulated))
        )
    )
),

places AS (
    SELECT
        *,
        rank() OVER (PARTITION BY metric ORDER BY value) - 1
            + (count(*) OVER (PARTITION BY metric, value) - 1) / 2 AS beaten,
        count(*) OVER (PARTITION BY metric) AS player_count,
        rank() OVER (PARTITION BY metric, role ORDER BY value) - 1
            + (count(*) OVER (PARTITION BY metric, role, value) - 1) / 2 AS beaten_in_role,
        nullif(count(role) OVER (PARTITION BY metric, role), 0) AS role_player_count
    FROM means
)

SELECT
    player_id,
    metric,
    value,
    100 * beaten / nullif(player_count - 1, 0) AS percentile,
    role,
    100 * beaten_in_role / nullif(role_player_count - 1, 0) AS role_percentile,
    role_player_count
FROM places
