"""The roster over time: what the sheets say now, on top of what they said before."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from gazehouse.errors import UserError
from gazehouse.home import Home
from gazehouse.roster.cells import Problem, name_key
from gazehouse.roster.matches import MatchRow, path_key, read_matches
from gazehouse.roster.players import Player, PlayerSheet, read_players
from gazehouse.settings import Settings

T = TypeVar("T")


class Rating(BaseModel):
    mmr: int
    rated_on: date
    typed_at: datetime | None = None
    """When the sheet was saved, for a rating that states no date."""


class Roster(BaseModel):
    players: dict[str, Player] = {}
    ratings: dict[str, list[Rating]] = {}
    """By player's key, oldest first."""
    matches: list[MatchRow] = []

    @cached_property
    def _by_name(self) -> dict[str, list[Player]]:
        by_name = defaultdict(list)
        for player in self.players.values():
            for key in player.keys - self.players.keys():
                by_name[key].append(player)
        return {**by_name, **{key: [player] for key, player in self.players.items()}}

    @cached_property
    def _rows_by_file(self) -> dict[str, list[MatchRow]]:
        by_file = defaultdict(list)
        for row in self.matches:
            by_file[path_key(row.file)].append(row)
        return by_file

    def named(self, name: str) -> list[Player]:
        """The player of that name, else all who have it as an alias."""
        return self._by_name.get(name_key(name), [])

    def rows_for(self, inbox: str, path: str) -> list[MatchRow]:
        return [
            row for file in (path, f"{inbox}/{path}") for row in self._rows_by_file.get(path_key(file), [])
        ]

    def without(self, is_erased: Callable[[str], bool]) -> "Roster":
        """Without the players, and the rows of `matches.csv`, that bear an erased name."""
        players = {key: player for key, player in self.players.items() if not is_erased(key)}
        return Roster(
            players=players,
            ratings={key: history for key, history in self.ratings.items() if key in players},
            matches=[
                row
                for row in self.matches
                if not any(map(is_erased, [row.player or "", *re.split(r"[\\/.]", row.file)]))
            ],
        )

    def rating_at(self, player_id: str, recorded_on: date | None, saved_at: datetime) -> int | None:
        """The latest rating on or before a match, else the earliest. An undated match goes by its file's time."""

        def is_known(rating: Rating) -> bool:
            if recorded_on is None and rating.typed_at:
                return rating.typed_at <= saved_at
            return rating.rated_on <= (recorded_on or saved_at.date())

        ratings = self.ratings.get(name_key(player_id), [])
        return next((rating.mmr for rating in [*filter(is_known, reversed(ratings)), *ratings]), None)


def update_roster(known: Roster, home: Home, settings: Settings) -> tuple[Roster, list[Problem]]:
    """A sheet or a row that cannot be read leaves what was known as it was."""
    problems: list[Problem] = []

    def read(name: str, reader: Callable[[Path, Settings], T], nothing: T) -> T | None:
        paths = home.sheets(name)
        try:
            if len(paths) > 1:
                raise UserError(f"{paths[1].name} is there too, and neither is read; remove one")
            return reader(paths[0], settings) if paths else nothing
        except (UserError, OSError) as error:
            problems.append(Problem(paths[0].name, 0, str(error)))
            return None

    players, ratings, matches = known.players, known.ratings, known.matches
    if (sheet := read("players", read_players, PlayerSheet())) is not None:
        problems += sheet.problems
        saved = max((path.stat().st_mtime for path in home.sheets("players")), default=0)
        players, ratings = _merged_players(known, sheet, datetime.fromtimestamp(saved))
    no_rows: tuple[list[MatchRow], list[Problem]] = ([], [])
    if (reading := read("matches", read_matches, no_rows)) is not None:
        problems += reading[1]
        broken = {path_key(row.file) for row in reading[0] if row.problem}
        kept = [row for row in known.matches if path_key(row.file) in broken and not row.problem]
        matches = kept + [
            row for row in reading[0] if path_key(row.file) not in {path_key(row.file) for row in kept}
        ]
    return Roster(players=players, ratings=ratings, matches=matches), problems


def _merged_players(
    known: Roster, sheet: PlayerSheet, saved_at: datetime
) -> tuple[dict[str, Player], dict[str, list[Rating]]]:
    players = dict(sheet.players)
    ratings = {key: list(history) for key, history in known.ratings.items()}
    renamed = {alias: key for key, player in sheet.players.items() for alias in player.keys}
    for key, player in known.players.items():
        if key in players:
            continue
        if key in renamed:
            ratings[renamed[key]] = ratings.pop(key, []) + ratings.get(renamed[key], [])
        else:
            players[key] = player.model_copy(update={"is_on_roster": key in sheet.unread})
    for (key, rated_on), mmr in sheet.ratings.items():
        history = ratings.setdefault(key, [])
        if rated_on:
            # A date given to a rating that had none replaces it.
            history[:] = [
                old
                for old in history
                if old.rated_on != rated_on or (old.typed_at and (key, None) in sheet.ratings)
            ]
            history.append(Rating(mmr=mmr, rated_on=rated_on))
        elif mmr != next((old.mmr for old in reversed(history) if old.typed_at), None):
            # A sheet that was restored from a backup has an old time, and is still the newest word.
            typed_at = max([saved_at, *(old.typed_at for old in history if old.typed_at)])
            history.append(Rating(mmr=mmr, rated_on=typed_at.date(), typed_at=typed_at))
    return players, {
        key: sorted(history, key=lambda rating: (rating.rated_on, rating.typed_at or datetime.min))
        for key, history in ratings.items()
    }
