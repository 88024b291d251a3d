-- Each model on players that it never saw, beside its baseline and the thesis's own protocol.
SELECT
    study,
    model,
    measure,
    max(value) FILTER (protocol = 'held_out_players') AS held_out_players,
    max(baseline_value) FILTER (protocol = 'held_out_players') AS baseline,
    max(value) FILTER (protocol = 'as_published') AS as_published
FROM model_scores
GROUP BY ALL
ORDER BY ALL
