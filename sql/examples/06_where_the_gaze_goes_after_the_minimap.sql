-- The minimap's row of the transition matrix, by medal.
SELECT
    rank_level,
    to_aoi,
    sum(transition_count) / sum(sum(transition_count)) OVER (PARTITION BY rank_level) AS share
FROM transitions
JOIN recordings USING (recording_id)
WHERE from_aoi = 'minimap'
GROUP BY rank_level, to_aoi
ORDER BY rank_level, share DESC
