"""The lake's JSON records. These shapes are the stored format: a change needs a migration."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from gazehouse.exports.recording import Facts
from gazehouse.game.game import Game
from gazehouse.ingest.notes import Note
from gazehouse.roster.cells import name_key

Place = tuple[str, str]
"""An inbox, and a path relative to it."""


class _Numerous(BaseModel, cache_strings="keys"):
    """Pydantic's cache of values would outlive these, and keep hundreds of megabytes from being freed."""


class Samples(BaseModel):
    """A recording's immutable Parquet file, and what came with it from the export."""

    file: str
    size_bytes: int
    sample_count: int
    column_count: int
    first_ms: float
    last_ms: float
    signature: str
    """A digest of its first positions, from which its id is made."""
    probes: list[tuple[float, float, float]]
    """The device time, x and y of samples spread over it, to recognise it by."""
    facts: Facts


class StoredGame(_Numerous):
    inbox: str
    path: str
    game: Game

    @property
    def place(self) -> Place:
        return self.inbox, self.path


class Source(BaseModel):
    """A file that a recording was found in."""

    inbox: str
    path: str
    number: int = 1
    """Its place among the file's recordings."""
    is_alone: bool = True
    participant: str | None = None
    name: str | None = None
    signature: str
    span_ms: tuple[float, float] | None = None
    """The device times of the first and last samples that the file holds; none for all of the recording's."""
    zero_ms: float | None = None
    """The device time from which its rows in `matches.csv` count; none for the recording's own zero."""
    part: str = ""
    """Added to the ids of its matches, if it brought another stretch to a recording that was stored already."""
    is_replaced: bool = False
    """Whether another recording has been saved over the file."""
    events: StoredGame | None = None
    """The typed events that were named after it then."""

    @property
    def place(self) -> Place:
        return self.inbox, self.path

    @property
    def names(self) -> set[str]:
        """What the `recording` column of `matches.csv` may call it."""
        return {name_key(self.name or ""), str(self.number)}


class Export(_Numerous):
    """One recording as Tobii made it, however many files hold it and matches it is cut into."""

    export_id: str
    samples: Samples
    sources: list[Source]
    """The first is the fullest."""
    saved_at: datetime
    erased_ms: list[tuple[float, float, str]] = []
    """The device times and part of each of the matches in it that was an erased player's."""


class SeenFile(BaseModel):
    inbox: str
    path: str
    size_bytes: int
    modified_ns: int
    reader: str
    """A fingerprint of the settings and asset version that read it; empty to try again next time."""
    read_at: datetime
    kind: Literal["gaze", "game", "unknown"] = "unknown"
    problem: str | None = None
    recording_count: int = 0
    log_count: int = 0
    """The games in a game log."""
    is_cut_short: bool = False
    stray_row_count: int = 0
    gone_at: datetime | None = None

    @property
    def place(self) -> Place:
        return self.inbox, self.path


class Ledger(_Numerous):
    files: list[SeenFile] = []
    verified: dict[str, int] = {}
    """The modification time that each samples file had when its checksum was last right."""


class Superseded(BaseModel):
    """Sample files that a fuller or corrected one has replaced."""

    files: list[str] = []


class Forgotten(BaseModel):
    """Salted hashes of erased players' names, files and samples, to refuse them by."""

    salt: str = ""
    hashes: list[str] = []


@dataclass
class LakeContents:
    """The records together, once the lake is up to date."""

    exports: dict[str, Export]
    games: list[StoredGame]
    files: dict[Place, SeenFile]
    damaged: set[str] = field(default_factory=set)
    """The exports whose samples are damaged, with no file left to restore them from."""
    notes: list[Note] = field(default_factory=list)
