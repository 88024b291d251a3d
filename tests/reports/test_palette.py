from itertools import combinations

import numpy as np
import pytest

from gazehouse.reports.palette import AREA_COLOURS, heat
from gazehouse.reports.wording import AREA_LABELS, METRICS
from gazehouse.tables.gaze import METRIC_COLUMNS
from gazehouse.tables.vocabulary import AREAS

# Machado, Oliveira and Fernandes (2009) at full severity, on linear RGB.
VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(rgb, vision):
    rgb = np.array(list(rgb)) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = TO_XYZ @ (VISION[vision] @ linear).clip(0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
def test_every_two_areas_are_far_apart(vision):
    seen = [cielab(bytes.fromhex(colour[1:]), vision) for colour in AREA_COLOURS.values()]
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 20


@pytest.mark.parametrize("vision", VISION)
def test_more_heat_is_always_darker(vision):
    assert (np.diff([cielab(rgb, vision)[0] for rgb in heat(np.linspace(0, 1, 20))]) < 0).all()


def test_every_area_and_metric_can_be_shown():
    assert set(AREA_COLOURS) == set(AREA_LABELS) == set(AREAS)
    assert set(METRICS) == {column.name for column in METRIC_COLUMNS}
