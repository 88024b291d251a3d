import numpy as np
import polars as pl

from gazehouse.studies.perry.heatmaps import heatmaps


def test_matches_count_once_for_a_player_and_players_once_for_a_rank():
    matches = pl.DataFrame(
        {"player_id": ["a", "a", "b", "unrated", "blind"], "rank_level": [4, 4, 4, None, 1]}
    )
    players, ranks = heatmaps(matches, list(np.array([[100, 0], [1, 1], [1, 3], [0, 9], [0, 0]])), (1, 2))
    assert players.filter(bin_column=0).select("player_id", "share").rows() == [
        ("a", 0.75),
        ("b", 0.25),
        ("unrated", 0),
    ]
    assert ranks.rows() == [(4, 0, 0, 0.5, 2), (4, 0, 1, 0.5, 2)]
