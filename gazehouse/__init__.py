"""The domain of Gazehouse: plain functions and estimators, free of Dagster and Great Expectations."""
