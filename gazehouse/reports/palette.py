"""Every colour that carries meaning in a chart."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

AREA_COLOURS = {
    "minimap": "#00875a",
    "abilities": "#56b4e9",
    "items": "#f0b400",
    "mana_hp": "#c44a00",
    "clock": "#7a1f6b",
    "world": "#c9ccd2",
}
"""After Okabe and Ito, with lightness spread so that they stay apart under each kind of colour blindness."""

INK = "#161b2e"
MUTED = "#5d6679"
FAINT = "#98a0b3"
GRID = "#e6e9f0"
ACCENT = "#4740c9"
SHADE = "#dedcf8"
BAND = "#c5c2f3"
GAP = "#f6dfd3"

_RAMP = np.array([(247, 248, 252), (203, 203, 245), (133, 126, 228), (71, 56, 190), (25, 16, 84)])


def heat(levels: ArrayLike) -> NDArray[np.uint8]:
    """Red, green and blue for levels from 0 to 1. One hue, so that only lightness must be read."""
    stops = np.linspace(0, 1, len(_RAMP))
    channels = [np.interp(np.asarray(levels, float), stops, channel) for channel in _RAMP.T]
    return np.stack(channels, axis=-1).round().astype(np.uint8)


def as_hex(rgb: Sequence[int] | NDArray[np.uint8]) -> str:
    return "#" + bytes(list(rgb)).hex()
