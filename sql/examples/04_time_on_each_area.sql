-- Where each player's gaze rests, as shares of their fixation time.
WITH by_recording AS (
    SELECT recording_id, aoi, sum(duration_ms) AS ms
    FROM fixations
    GROUP BY ALL
)

SELECT player_id, aoi, sum(ms) / sum(sum(ms)) OVER (PARTITION BY player_id) AS share
FROM by_recording
JOIN recordings USING (recording_id)
GROUP BY player_id, aoi
ORDER BY player_id, share DESC
