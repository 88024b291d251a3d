-- Every file, roster line and recording that someone should look at, with what to do.
SELECT kind, subject, advice
FROM attention
ORDER BY kind, subject
