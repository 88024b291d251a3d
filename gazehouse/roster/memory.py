"""The roster over time: what the sheets say now, on top of what they said before."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from gazehouse.errors import UserError
from gazehouse.home import Home
from gazehouse.roster.cells import Problem, name_key
from gazehouse.roster.matches import MatchRow, names_in, path_key, read_matches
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
        current = {key: [each for each in all_ if each.is_on_roster] or all_ for key, all_ in by_name.items()}
        return {**current, **{key: [player] for key, player in self.players.items()}}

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
                if not any(map(is_erased, [name_key(row.player)] if row.player else names_in(row.file)))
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
        kept_files = {path_key(row.file) for row in kept}
        matches = kept + [row for row in reading[0] if path_key(row.file) not in kept_files]
    return Roster(players=players, ratings=ratings, matches=matches), problems


def _merged_players(
    known: Roster, sheet: PlayerSheet, saved_at: datetime
) -> tuple[dict[str, Player], dict[str, list[Rating]]]:
    players = dict(sheet.players)
    ratings = {key: list(history) for key, history in known.ratings.items()}
    claimed = {alias: key for key, player in sheet.players.items() for alias in player.keys}
    for key, player in known.players.items():
        if key in sheet.unread:
            players[key] = player
        elif key not in players and key in claimed:
            inherited = ratings.get(claimed[key], [])
            ratings[claimed[key]] = inherited + [old for old in ratings.pop(key, []) if old not in inherited]
            ratings[claimed[key]].sort(key=_age)
        elif key not in players:
            players[key] = player.model_copy(update={"is_on_roster": False})
            # A newcomer who takes over a leaver's alias takes those recordings, and so the ratings they were played at.
            for heir in {claimed[name] for name in player.keys if name in claimed} - known.players.keys():
                ratings[heir] = list(ratings.get(key, []))
    stated: dict[str, dict[date | None, int]] = defaultdict(dict)
    for (key, rated_on), mmr in sheet.ratings.items():
        stated[key][rated_on] = mmr
    for key, mmrs in stated.items():
        ratings[key] = _merged_ratings(ratings.get(key, []), mmrs, saved_at, is_whole=key not in sheet.unread)
    return players, ratings


def _merged_ratings(
    history: list[Rating], stated: dict[date | None, int], saved_at: datetime, is_whole: bool
) -> list[Rating]:
    """What the sheet states, and before its newest rating, what it once did."""
    dated = [Rating(mmr=mmr, rated_on=day) for day, mmr in stated.items() if day]
    typed = [old for old in history if old.typed_at]
    remembered = [old for old in history if not old.typed_at and old.rated_on not in stated]
    if None in stated and stated[None] != (typed[-1].mmr if typed else None):
        # A sheet that was restored from a backup has an old time, and is still the newest word.
        typed_at = max([saved_at, *(old.typed_at for old in typed if old.typed_at)])
        typed.append(Rating(mmr=stated[None], rated_on=typed_at.date(), typed_at=typed_at))
    if is_whole:
        days = [rating.rated_on for rating in dated]
        newest = max([*days, typed[-1].rated_on] if None in stated else days)
        remembered = [old for old in remembered if old.rated_on < newest]
        if None not in stated:
            # The first undated rating stood for all earlier matches, and still does for those before any date.
            first = [
                old
                for old in history[:1]
                if old.typed_at and old.rated_on >= newest and old.mmr not in stated.values()
            ]
            remembered += [Rating(mmr=old.mmr, rated_on=min(days) - timedelta(days=1)) for old in first]
            typed = [old for old in typed if old.rated_on < newest]
    return sorted([*remembered, *dated, *typed], key=_age)


def _age(rating: Rating) -> tuple[date, datetime]:
    return rating.rated_on, rating.typed_at or datetime.min
