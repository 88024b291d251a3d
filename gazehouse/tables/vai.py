"""The tables of the Visual Attention Index."""

from gazehouse.tables.declaration import Table
from gazehouse.tables.scores import scores_table

VAI_SCORES = scores_table("vai_scores", "the Visual Attention Index")

TABLES: tuple[Table, ...] = (VAI_SCORES,)
