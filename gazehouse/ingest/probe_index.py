"""Finding the few stored recordings that a new one could be, without opening any, however many there are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, product

import numpy as np

from gazehouse.ingest.identity import (
    NAMES,
    PROBES,
    SMOOTHED_PX,
    TOLERANCE_MS,
    TOLERANCE_PX,
    Points,
    distances,
)
from gazehouse.ingest.records import Export, Samples

_MOST_UNSORTED = 200
"""Up to so many recordings, comparing with all their probes is quicker than looking up each sample."""
_CELL = np.array([64, 16, 16])
_TOLERANCE = np.array([TOLERANCE_MS, TOLERANCE_PX, TOLERANCE_PX])
_EARLIEST_EXCERPT_MS = 10_000


class ProbeIndex:
    def __init__(self, exports: Mapping[str, Export]) -> None:
        self._exports, self._ids, self._probes = exports, list[str](), list[Points]()
        self._cells, self._rows, self._sorted_count = np.empty(0, np.int64), np.empty((0, 4)), 0
        self._by_key: dict[object, list[str]] = defaultdict(list)
        for export in exports.values():
            self.add(export)

    def add(self, export: Export) -> None:
        samples = export.samples
        self._ids.append(export.export_id)
        self._probes.append(np.fromiter(chain.from_iterable(samples.probes), float).reshape(-1, 3))
        for key in (samples.signature, _names(samples), *zip(NAMES[:3], _names(samples), strict=True)):
            self._by_key[key].append(export.export_id)

    def candidates(self, samples: Samples, points: Points) -> Iterator[Export]:
        namesakes = self._by_key[_names(samples)] if samples.facts.name else []
        namesakes = [
            key
            for key in namesakes
            if key in self._exports and _may_follow(self._exports[key].samples, points)
        ]
        ids = {*self._agreeing(points), *namesakes, *self._by_key[samples.signature], *self._holders(samples)}
        return (self._exports[key] for key in sorted(ids) if key in self._exports)

    def _agreeing(self, points: Points) -> list[str]:
        """Those with a probe on one of the points, and at least half of those that fall in their time."""
        if len(self._ids) - self._sorted_count > _MOST_UNSORTED:
            self._sort()
        near = np.empty((0, 4))
        if self._cells.size:
            cells = np.sort(_cells(points))
            first = self._cells.searchsorted(cells)
            is_filled = (self._cells.take(first, mode="clip") == cells) & (
                np.diff(cells, prepend=cells[:1] - 1) > 0
            )
            first, end = first[is_filled], self._cells.searchsorted(cells[is_filled], "right")
            counts = end - first
            near = self._rows[np.repeat(end - counts.cumsum(), counts) + np.arange(counts.sum())]
        hit = np.unique(near[distances(near[:, :3], points) <= TOLERANCE_PX, 3]).astype(int).tolist()
        rows = self._numbered([*hit, *range(self._sorted_count, len(self._ids))])
        distance, (numbers, owners) = (
            distances(rows[:, :3], points),
            np.unique(rows[:, 3], return_inverse=True),
        )
        landed, agreed = (
            np.bincount(owners, weights) for weights in (~np.isnan(distance), distance <= TOLERANCE_PX)
        )
        return [self._ids[int(number)] for number in numbers[(agreed > 0) & (agreed >= landed / 2)]]

    def _sort(self) -> None:
        """File each new probe under its cell of time and position, and under any other that its tolerance reaches."""
        rows = self._numbered(list(range(self._sorted_count, len(self._ids))))
        own = _cells(rows[:, :3])
        cells, filed = [self._cells, own], [self._rows, rows]
        is_near_edge = _cells(rows[:, :3] - _TOLERANCE) != _cells(rows[:, :3] + _TOLERANCE)
        rows, own = rows[is_near_edge], own[is_near_edge]
        for signs in product((-1, 1), repeat=3):
            corner = _cells(rows[:, :3] + _TOLERANCE * signs)
            fresh = corner != own
            cells.append(corner[fresh])
            filed.append(rows[fresh])
        order = (joined := np.concatenate(cells)).argsort(kind="stable")
        self._cells, self._rows, self._sorted_count = (
            joined[order],
            np.concatenate(filed)[order],
            len(self._ids),
        )

    def _numbered(self, numbers: list[int]) -> Points:
        """These recordings' probes, each with its recording's number."""
        probes = [self._probes[number] for number in numbers]
        owners = np.repeat(np.array(numbers, float), np.array([len(each) for each in probes], int))
        return np.column_stack([np.concatenate([np.empty((0, 3)), *probes]), owners])

    def _holders(self, samples: Samples) -> Iterator[str]:
        """An excerpt can fall between two probes, and there its names and times must point the way.

        One that starts as early as a recording of its own would, and shares no name, is taken for one.
        """
        stated = [pair for pair in zip(NAMES[:3], _names(samples), strict=True) if pair[1]]
        if not stated:
            keys = self._ids if samples.first_ms > _EARLIEST_EXCERPT_MS else []
        else:
            keys = min(
                (self._by_key[name, value] + self._by_key[name, None] for name, value in stated), key=len
            )
        for known, key in ((self._exports[key].samples, key) for key in keys if key in self._exports):
            pairs = [pair for pair in zip(_names(known), _names(samples), strict=True) if all(pair)]
            if (
                samples.sample_count * PROBES < 2 * known.sample_count
                and known.first_ms <= samples.first_ms <= known.last_ms
                and all(one == other for one, other in pairs)
                and (pairs or samples.first_ms > _EARLIEST_EXCERPT_MS)
            ):
                yield key


def _may_follow(known: Samples, points: Points) -> bool:
    """False where many of its probes lie in the time of these points, and hardly any near them."""
    first_ms, last_ms = points[[0, -1], 0] if len(points) else (0, 0)
    probes = np.array([probe for probe in known.probes if first_ms <= probe[0] <= last_ms])
    return len(probes) < PROBES / 2 or bool((distances(probes, points) <= SMOOTHED_PX).mean() >= 0.15)


def _names(samples: Samples) -> tuple[str | None, ...]:
    return tuple(getattr(samples.facts, name) for name in NAMES[:3])


def _cells(points: Points) -> np.ndarray:
    """In order of time. Far-off positions may share a cell, which costs only a comparison."""
    time, x, y = np.floor(points / _CELL).astype(np.int64).T
    return (time << 20) | ((x & 1023) << 10) | (y & 1023)
