-- Each player's VAI with its interval, beside their rating. The VAI is null until a model is established.
SELECT player_id, mmr, match_count, round(vai) AS vai, round(vai_low) AS vai_low, round(vai_high) AS vai_high
FROM (SELECT player_id, vai, vai_low, vai_high FROM player_vai)
JOIN player_summaries USING (player_id)
ORDER BY player_id
