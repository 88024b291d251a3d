from hypothesis import given
from hypothesis import strategies as st

from gazehouse.game.clock import Clock


def test_a_pause_before_the_horn_moves_nothing_after_it():
    clock = Clock(horn_ms=100_000, pauses=[(-60, 36), (30, 10)])
    assert clock.to_ms([-70, -10, 0, 40]).tolist() == [-6000, 90_000, 100_000, 150_000]
    assert clock.pauses_ms() == [(4000, 40_000), (130_000, 140_000)]


def test_the_clock_stands_still_in_a_pause():
    assert Clock(horn_ms=0, pauses=[(30, 10)]).to_clock_s([29_000, 35_000, 41_000]).tolist() == [29, 30, 31]


@given(st.lists(st.tuples(st.integers(-90, 600), st.integers(0, 300)), max_size=4), st.integers(0, 700))
def test_a_reading_survives_the_round_trip(pauses, reading):
    clock = Clock(horn_ms=5000, pauses=pauses)
    assert clock.to_clock_s(clock.to_ms(reading)) == reading
