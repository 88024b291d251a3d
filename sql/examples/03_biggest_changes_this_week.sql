-- The habits that moved most in each player's latest week, against their own earlier matches.
SELECT player_id, week, metric, value, baseline_value, change_in_errors, crosses_stations
FROM player_weeks
WHERE baseline_value IS NOT NULL
QUALIFY week = max(week) OVER (PARTITION BY player_id)
ORDER BY abs(change_in_errors) DESC NULLS LAST, abs(relative_change) DESC
LIMIT 20
