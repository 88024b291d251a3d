"""The tables of the studies from Avemo (2015)."""

from gazehouse.tables.declaration import Table
from gazehouse.tables.scores import scores_table

REGRESSION_TABLES: tuple[Table, ...] = (scores_table("regression_scores", "the regression study"),)
HYPERPLANE_TABLES: tuple[Table, ...] = (scores_table("hyperplane_scores", "the hyperplane study"),)
