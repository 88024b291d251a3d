import re

from hypothesis import given
from hypothesis import strategies as st

from gazehouse.reports.site import match_page, player_page


@given(st.text())
def test_any_name_gives_a_plain_file_name(name):
    assert re.fullmatch(r"players/[a-z0-9-]{12,60}\.html", player_page(name))
    assert re.fullmatch(r"matches/[a-z0-9_-]{8,60}\.html", match_page(name))


def test_names_that_a_disk_would_confuse_get_different_files():
    names = ["Ana", "ana", "ANA", "Añá", "a n a", "../ana", "ana.", "小明", "小红", "a" * 300, "a" * 301]
    assert len({player_page(name).casefold() for name in names}) == len(names)
