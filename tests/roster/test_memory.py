import os
from datetime import date, datetime

import pytest

from gazehouse.roster.memory import Roster, update_roster
from gazehouse.settings import Settings

SAVED = datetime(2026, 1, 1)


@pytest.fixture
def edit(home):
    """Saves players.csv on a given day of June, and gives the roster as it then stands."""
    state = [Roster()]

    def edit(text, day=1):
        (path := home.root / "players.csv").write_text(text)
        os.utime(path, (saved := datetime(2026, 6, day, 12).timestamp(), saved))
        state[0], problems = update_roster(state[0], home, Settings())
        return state[0], problems

    return edit


def ratings_in_june(roster, *days, player="ann"):
    return [roster.rating_at(player, date(2026, 6, day), SAVED) for day in days]


def test_a_match_takes_the_latest_rating_on_or_before_it_else_the_earliest(edit):
    roster, _ = edit("player,mmr,rated_on\nann,3000,2026-06-10\nann,3500,2026-06-20")
    assert ratings_in_june(roster, 1, 19, 20, 30) == [3000, 3000, 3500, 3500]


def test_an_mmr_that_is_typed_over_is_a_new_rating_from_that_day(edit):
    edit("player,mmr\nann,3000", day=5)
    roster, _ = edit("player,mmr\nann,3500", day=15)
    assert ratings_in_june(roster, 1, 14, 15) == [3000, 3000, 3500]
    assert edit("player,mmr\nann,3500", day=20)[0].ratings == roster.ratings


def test_an_undated_match_goes_by_when_its_file_was_saved(edit):
    edit("player,mmr\nann,3000", day=5)
    roster, _ = edit("player,mmr\nann,3500", day=15)
    assert [roster.rating_at("ann", None, datetime(2026, 6, 15, hour)) for hour in (11, 13)] == [3000, 3500]


def test_a_dated_rating_is_corrected_in_place(edit):
    edit("player,mmr,rated_on\nann,300,2026-06-10")
    assert ratings_in_june(edit("player,mmr,rated_on\nann,3000,2026-06-10")[0], 1, 30) == [3000, 3000]


@pytest.mark.parametrize("text", ["player,mmr\nann,lots", "", "name;elo\nann;1"])
def test_a_bad_row_or_sheet_leaves_what_was_known(edit, text):
    edit("player,mmr,aliases\nann,3000,P01")
    roster, problems = edit(text)
    assert (len(problems), ratings_in_june(roster, 30)) == (1, [3000])
    assert roster.named("p01")[0].is_on_roster


def test_a_renamed_player_keeps_their_ratings_through_an_alias(edit):
    edit("player,mmr\nann,3000", day=5)
    assert not edit("player,mmr\nanna,3500", day=15)[0].named("ann")[0].is_on_roster
    roster, _ = edit("player,mmr,aliases\nanna,3500,ann", day=16)
    assert (list(roster.players), ratings_in_june(roster, 10, 20, player="anna")) == (["anna"], [3000, 3500])


def test_a_sheet_restored_from_a_backup_is_still_the_latest_word(edit):
    edit("player,mmr\nann,3500", day=15)
    roster, _ = edit("player,mmr\nann,3000", day=5)
    assert ratings_in_june(roster, 30) == [3000]
    assert edit("player,mmr\nann,3000", day=5)[0].ratings == roster.ratings


@pytest.mark.parametrize(
    ("before", "after", "in_june"),
    [
        ("ann,3000,", "ann,3000,2026-01-01\nann,5000,2026-06-10", [3000, 5000]),
        ("ann,3000,", "ann,5000,2026-06-10", [3000, 5000]),
        ("ann,9000,2062-06-10", "ann,5000,2026-06-10", [5000, 5000]),
        ("ann,3000,2026-01-01", "ann,5000,2026-06-10", [3000, 5000]),
    ],
)
def test_no_remembered_rating_is_newer_than_the_sheets_newest(edit, before, after, in_june):
    edit(f"player,mmr,rated_on\n{before}", day=20)
    roster, _ = edit(f"player,mmr,rated_on\n{after}", day=21)
    assert (ratings_in_june(roster, 5, 30), roster.ratings["ann"][-1].mmr) == (in_june, 5000)
    assert edit(f"player,mmr,rated_on\n{after}", day=22)[0].ratings == roster.ratings


def test_a_rename_that_keeps_an_alias_keeps_its_recordings_and_their_ratings(edit):
    edit("player,mmr,aliases\nann,3000,P01", day=5)
    roster, _ = edit("player,mmr,aliases\nanna,3500,P01", day=15)
    assert [player.player_id for player in roster.named("P01")] == ["anna"]
    assert ratings_in_june(roster, 10, 20, player="anna") == [3000, 3500]


def test_one_bad_row_of_several_keeps_the_players_aliases(edit):
    rows = "player,mmr,rated_on,aliases\nann,{},2026-01-01,P01\nann,3500,2026-06-10,"
    edit(rows.format(3000))
    roster, _ = edit(rows.format("3k00"))
    assert (len(roster.named("P01")), ratings_in_june(roster, 5)) == (1, [3000])
