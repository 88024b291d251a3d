from importlib.resources import files

import pytest

EXAMPLES = sorted(files("gazehouse.sql").joinpath("examples").iterdir(), key=lambda path: path.name)


def test_there_are_ten():
    assert len(EXAMPLES) == 10


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_each_example_finds_rows(squad, query, example):
    assert query(squad, example.read_text("utf-8")).height > 0
