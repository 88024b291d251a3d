"""Where a simulated player really looked: the truth that the pipeline should recover."""

import math
import random

import numpy as np
import polars as pl

from gazehouse.gaze.areas import AREA
from gazehouse.gaze.hud import Box, hud_boxes
from gazehouse.gaze.screen import Screen
from gazehouse.simulate.game import Game
from gazehouse.simulate.habits import Habits
from gazehouse.tables.vocabulary import HUD_AREAS

MINIMAP_IN_CONTEXT = {"otherwise": 1.0, "fight": 0.6, "before_death": 0.5, "dead": 1.6, "idle": 0.1}
"""The planted effect of each context on the chance of a look at the minimap."""
SMALLEST_SACCADE_DEG = 1.0
SHORTEST_FIXATION_MS = 100
PURSUIT_CHANCE = 0.08
BLINK_CHANCE = 0.05
_COLUMNS = [
    "span",
    "start_ms",
    "end_ms",
    "x_px",
    "y_px",
    "end_x_px",
    "end_y_px",
    "aoi",
    "context",
    "is_after_loss",
]


def draw_scanpath(
    rng: np.random.Generator, habits: Habits, game: Game, screen: Screen, dropouts_per_min: float = 0.3
) -> pl.DataFrame:
    """One row per fixation. A pursuit is a fixation that glides to `end_x_px`, `end_y_px`.

    Blinks and drop-outs fall between fixations, and each drop-out starts a new `span`.
    """
    chance = random.Random(int(rng.integers(2**63)))  # ten times quicker than NumPy for one number at a time
    boxes = hud_boxes(screen.width_px, screen.height_px)
    px = screen.px_per_deg[0]
    # The world keeps clear of the HUD, so that each fixation's true area is beyond doubt.
    world = (2 * px, boxes["clock"][3] + 1.5 * px, screen.width_px - 2 * px, boxes["minimap"][1] - 1.5 * px)
    centre = complex(habits.centre_x * screen.width_px, habits.centre_y * screen.height_px)
    contexts = game.contexts()
    rows = []
    time, span, area, place, earlier, in_world, is_after_loss = 0.0, 0, "world", centre, centre, centre, False
    while True:
        second = math.floor(time / 1000 - game.horn_at_s)
        context = contexts[second] if 0 <= second < len(contexts) else "idle"
        duration = max(
            SHORTEST_FIXATION_MS, chance.lognormvariate(math.log(habits.fixation_ms), habits.fixation_spread)
        )
        if time + duration > game.recording_s * 1000:
            break
        end = place
        if area == "world":
            if chance.random() < PURSUIT_CHANCE:
                glide = chance.uniform(1, 5) * px * duration / 1000 * np.exp(2j * math.pi * chance.random())
                end = _inside(place + complex(glide), world)
            earlier, in_world = in_world, end
        rows.append(
            (
                span,
                time,
                time + duration,
                place.real,
                place.imag,
                end.real,
                end.imag,
                area,
                context,
                is_after_loss,
            )
        )
        area = _next_area(chance, habits, area, MINIMAP_IN_CONTEXT[context])
        place = end
        while abs(place - end) < SMALLEST_SACCADE_DEG * px:
            if area != "world":
                place = _on_element(chance, boxes[area])
            elif chance.random() < habits.look_back_chance:
                place = earlier
            else:
                step = complex(
                    chance.gauss(0, habits.horizontal_bias), chance.gauss(0, 1 / habits.horizontal_bias)
                )
                place = _inside(
                    centre + (in_world - centre) * 0.6 + step * habits.saccade_deg * px * 0.7, world
                )
        time += duration + 21 + 2.2 * abs(place - end) / px  # the main sequence
        loss = chance.random()
        is_dropout = loss < dropouts_per_min * duration / 60_000
        is_after_loss = is_dropout or loss > 1 - BLINK_CHANCE
        if is_after_loss:
            time += chance.uniform(500, 4000) if is_dropout else chance.uniform(60, 140)
        span += is_dropout
    frame = pl.DataFrame(rows, schema=_COLUMNS, orient="row")
    return frame.with_columns(pl.col("aoi").cast(AREA), duration_ms=pl.col("end_ms") - pl.col("start_ms"))


def _next_area(chance: random.Random, habits: Habits, area: str, minimap_factor: float) -> str:
    weights = [
        habits.minimap_chance * minimap_factor,
        habits.abilities_chance,
        habits.items_chance,
        habits.mana_hp_chance,
        habits.clock_chance,
    ]
    if area == "world":
        return chance.choices(HUD_AREAS, weights)[0] if chance.random() < sum(weights) else "world"
    stay = {"minimap": habits.minimap_stay_chance, "clock": 0.0}.get(area, habits.hud_stay_chance)
    if chance.random() < min(stay, 0.9):
        return area
    if chance.random() < min(habits.hud_to_hud_chance, 0.9):
        weights[HUD_AREAS.index(area)] = 0
        return chance.choices(HUD_AREAS, weights)[0]
    return "world"


def _on_element(chance: random.Random, box: Box) -> complex:
    x0, y0, x1, y1 = box
    across, down = (chance.triangular(0.1, 0.9) for _ in range(2))
    return complex(x0 + across * (x1 - x0), y0 + down * (y1 - y0))


def _inside(place: complex, box: Box) -> complex:
    """Reflected at the box's sides."""

    def fold(value: float, low: float, high: float) -> float:
        return high - abs((value - low) % (2 * (high - low)) - (high - low))

    return complex(fold(place.real, box[0], box[2]), fold(place.imag, box[1], box[3]))
