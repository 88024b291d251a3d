"""The tables of the studies from Perry (2020)."""

from gazehouse.tables.declaration import Table
from gazehouse.tables.scores import scores_table

GAZE_BIN_TABLES: tuple[Table, ...] = (scores_table("gaze_bin_scores", "the gaze-bin study"),)
LSTM_TABLES: tuple[Table, ...] = (scores_table("lstm_scores", "the LSTM study"),)
