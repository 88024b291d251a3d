import polars as pl

from gazehouse.gaze.areas import assign_areas
from gazehouse.gaze.hud import hud_boxes
from gazehouse.gaze.screen import Screen


def areas(*points, margin_deg=0.5, column="aoi"):
    fixations = pl.DataFrame(
        points, schema={"x_px": pl.Float64, "y_px": pl.Float64}, orient="row"
    ).with_columns(span=0)
    return assign_areas(fixations, hud_boxes(1920, 1080), Screen.of(1920, 1080), margin_deg)[column].to_list()


def test_each_element_has_its_area():
    points = [
        (100, 900),
        (900, 970),
        (1200, 1000),
        (800, 1050),
        (960, 20),
        (960, 500),
        (600, 20),
        (1200, 20),
        (1800, 1000),
    ]
    assert areas(*points) == ["minimap", "abilities", "items", "mana_hp", "clock", *["world"] * 4]
    assert areas(*points, column="hud_element")[5:] == ["world", "radiant_heroes", "dire_heroes", "gold"]


def test_an_area_takes_in_half_a_degree_around_it():
    assert areas((264, 900), (265, 900)) == ["minimap", "world"]
    assert areas((244, 900), (245, 900), margin_deg=0) == ["minimap", "world"]


def test_the_nearest_area_wins():
    assert areas((900, 1014), (960, 500), (900, 1016)) == ["abilities", "world", "mana_hp"]


def test_jitter_on_the_line_between_abilities_and_bars_is_no_transition():
    assert set(areas((900, 1005), (905, 1028), (900, 1004), (880, 1024), (900, 1030))) == {"abilities"}


def test_a_real_look_from_abilities_to_the_bars_is_one():
    assert areas((900, 975), (900, 1030), (900, 975)) == ["abilities", "mana_hp", "abilities"]


def test_no_fixations_give_no_areas():
    assert areas() == []
