"""Tying a recording to its game file, and to the player's seat in that game."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from gazehouse.errors import UserError
from gazehouse.game.game import Game, Seat
from gazehouse.game.heroes import find_hero
from gazehouse.roster.matches import MatchRow, path_key
from gazehouse.store.records import Source, StoredGame


class GameShelf:
    def __init__(self, games: Sequence[StoredGame]) -> None:
        self._by_path = {path_key(stored.path): stored for stored in games}
        self._by_id: dict[int, list[StoredGame]] = defaultdict(list)
        self._by_export: dict[str, StoredGame] = {}
        for stored in sorted(games, key=lambda stored: (stored.game.is_typed, stored.path)):
            path = PurePosixPath(path_key(stored.path))
            named = re.search(r"\d{9,}", path.name)
            if match_id := stored.game.match_id or (named and int(named[0])):
                self._by_id[match_id].append(stored)
            if stored.game.is_typed:
                self._by_export[str(path.parent / re.sub(r"[ ._-]*events$", "", path.stem))] = stored

    def find(self, row: MatchRow, sources: Sequence[Source], is_only_match: bool) -> StoredGame | None:
        """The row's `events` file, else its match, else typed events named after the export."""
        if row.events:
            if path_key(row.events) not in self._by_path:
                raise UserError(
                    f"the events file {row.events!r} has not loaded; check its path in matches.csv"
                )
            return self._by_path[path_key(row.events)]
        if row.match_id in self._by_id:
            return self._by_id[row.match_id][0]
        for source in sources if is_only_match else ():
            path = PurePosixPath(path_key(source.path).removesuffix(".gz"))
            if (
                source.is_alone
                and source.rows is None
                and (stored := self._by_export.get(str(path.parent / path.stem)))
            ):
                return stored
        if row.match_id:
            raise UserError(
                f"no parsed game file for match {row.match_id} has loaded; "
                "check match_id in matches.csv, or put OpenDota's JSON of it in the inbox"
            )
        return None


def seat_of(game: Game, row: MatchRow, account_id: int | None) -> Seat:
    hero = find_hero(row.hero) if row.hero else None
    hero_id = hero.hero_id if hero else int(row.hero) if row.hero and row.hero.isdecimal() else None
    if game.is_typed:
        return game.seats[0].model_copy(update={"hero_id": hero_id})
    by_account = [seat for seat in game.seats if account_id and seat.account_id == account_id]
    by_hero = [seat for seat in game.seats if seat.hero_id == hero_id]
    if by_account and hero_id and by_account != by_hero:
        raise UserError(
            f"the player's account did not play {row.hero} in match {game.match_id}; correct hero or match_id in matches.csv"
        )
    if seats := by_account or by_hero:
        return seats[0]
    if row.hero:
        raise UserError(
            f"nobody played {row.hero!r} in match {game.match_id}; correct hero or match_id in matches.csv"
        )
    if account_id:
        raise UserError(
            f"the player's account is not in match {game.match_id}; check match_id in matches.csv, "
            "or fill in hero there if they play anonymously"
        )
    raise UserError(
        f"the player cannot be found in match {game.match_id}; fill in account_id in players.csv, or hero in matches.csv"
    )
