import numpy as np
import pytest

from gazehouse.studies.perry.lstm_trials import published_trial, vote


def test_seven_windows_of_one_match_vote_and_the_rest_do_not():
    predicted = np.array([*[0, 1, 1, 0, 1, 0, 1], *[2, 2, 0, 0, 0, 2, 1], *[1] * 6, *[0] * 7])
    firsts, answers = vote(predicted, np.repeat([3, 5], [20, 7]), 7)
    assert (firsts.tolist(), answers.tolist()) == ([0, 7, 20], [1, 2, 0])


@pytest.mark.parametrize("seed", range(3))
def test_one_pair_trains_another_tests_and_each_further_player_is_swapped_in(seed):
    truth, players = np.array([0, 0, 0, 1, 1, 1, 1]), np.arange(7)
    trial = published_trial(np.random.default_rng(seed), 1, truth, players, players)
    [(train, classified)], ((_, _, pair), *swaps) = trial.fits, trial.tests
    assert truth[train].tolist() == truth[pair].tolist() == [0, 1]
    assert sorted([*train, *pair, *(player for _, player, _ in swaps)]) == list(range(7))
    assert sorted([*train, *classified]) == list(range(7))
    for _, player, rows in swaps:
        assert set(rows) == {player, pair[1 - truth[player]]}


def test_a_lone_player_is_tested_on_another_match_and_a_lone_match_is_left_out():
    truth, players = np.array([[0, 0, 1, 2, 2, 2], [0, 1, 2, 3, 3, 3]])
    trial = published_trial(np.random.default_rng(0), 1, truth, players, np.arange(6))
    [(train, test)] = trial.fits
    assert (truth[train].tolist(), truth[test].tolist()) == ([0, 2, 2], [0, 2])
    assert not set(train) & set(test)
