"""Bringing the lake up to date with the inboxes."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from gazehouse.fingerprints import code_fingerprint, fingerprint
from gazehouse.home import Home
from gazehouse.intake.catalog import Catalog
from gazehouse.intake.forgotten import Blocklist
from gazehouse.intake.inboxes import MAIN_INBOX, InboxFile, Listing, list_inboxes
from gazehouse.intake.notes import Note
from gazehouse.intake.reading import formats_for, read_file
from gazehouse.progress import Progress
from gazehouse.roster.memory import Roster
from gazehouse.settings import Settings
from gazehouse.store.journal import now
from gazehouse.store.lake import Lake
from gazehouse.store.records import Export, Ledger, Place, SeenFile, StoredGame

_FILES_PER_COMMIT = 100


@dataclass
class Holdings:
    """What the lake holds, once it is up to date."""

    exports: dict[str, Export]
    games: list[StoredGame]
    files: dict[Place, SeenFile]
    damaged: set[str]
    """The exports whose samples are damaged, with no file left to restore them from."""
    notes: list[Note]


def load_inboxes(
    home: Home,
    settings: Settings,
    roster: Roster,
    earlier_roster: Roster,
    executor: Executor,
    progress: Progress,
    read_again: Callable[[Export], bool] = lambda _: False,
) -> Holdings:
    """Read each file that is new or changed. A file that was saved over leaves its rows in `earlier_roster`."""
    lake = Lake(home.lake)
    catalog, blocklist = Catalog(lake), Blocklist(lake)
    ledger = lake.read("files", Ledger, unless_damaged=True)
    seen = {file.place: file for file in ledger.files}
    if not any(inbox == MAIN_INBOX for inbox, _ in seen) and not home.inbox.is_symlink():
        home.inbox.mkdir(exist_ok=True)
    listing = list_inboxes(home, settings)
    notes = _inbox_notes(listing, seen)
    present = {(file.inbox, file.path): file for file in listing.files if not blocklist.has_file(file)}
    erased_count = len(listing.files) - len(present)
    for place, file in list(seen.items()):
        if place in present:
            file.gone_at = None
        elif listing.could_see(*place) and file.problem:
            del seen[place]
        elif listing.could_see(*place):
            file.gone_at = file.gone_at or now()
    damaged = {
        key: export.samples.file
        for key, export in catalog.exports.items()
        if not _is_sound(lake, export, ledger)
    }
    games, damaged_games = lake.read_all("games", StoredGame)
    accounts = sorted({player.account_id for player in roster.players.values() if player.account_id})

    def reader_of(path: str, kind: str, problem: str | None) -> str:
        """A file is read again when what made it a game, a recording or a refusal has changed."""
        code = (
            code_fingerprint("exports/*", "game/*", "intake/reading.py", "sheets.py", "text.py")
            if problem
            else None
        )
        return fingerprint(accounts if kind == "game" else formats_for(path, settings.formats), code)

    def is_unchanged(file: InboxFile) -> bool:
        last = seen.get((file.inbox, file.path))
        return last is not None and (last.size_bytes, last.modified_ns) == file[2:4] and not last.problem

    def is_due(place: Place, file: InboxFile) -> bool:
        last = seen.get(place)
        if not last or (last.size_bytes, last.modified_ns, last.reader) != (
            *file[2:4],
            reader_of(file.path, last.kind, last.problem),
        ):
            return True
        if last.kind == "game":
            return not last.problem and fingerprint(place) not in games
        held = [catalog.exports[key] for key in catalog.held_by.get(place, ())]
        is_lost = len(held) < last.recording_count
        return is_lost or any(export.export_id in damaged or read_again(export) for export in held)

    due = sorted(
        (file for place, file in present.items() if is_due(place, file)),
        key=lambda file: (file.modified_ns, len(file.path)),
    )
    readings = executor.map(
        partial(read_file, lake=lake, formats=settings.formats, account_ids=accounts), due
    )
    for number, (file, reading) in enumerate(
        progress(zip(due, readings, strict=True), len(due), "Reading exports"), 1
    ):
        place = (file.inbox, file.path)
        recordings = [samples for samples in reading.recordings if not blocklist.has_samples(samples)]
        if reading.recordings and not recordings:
            erased_count += 1
            blocklist.add_file(file)
            blocklist.save()
            continue
        if recordings:
            catalog.admit(
                file,
                recordings,
                is_unchanged=is_unchanged(file),
                rows=earlier_roster.rows_for(*place),
                is_gone=lambda place: place not in present,
            )
        if reading.game:
            games[fingerprint(place)] = StoredGame(inbox=file.inbox, path=file.path, game=reading.game)
            lake.write(f"games/{fingerprint(place)}", games[fingerprint(place)])
        seen[place] = SeenFile(
            **{name: value for name, value in file._asdict().items() if name != "location"},
            reader="" if reading.is_passing else reader_of(file.path, reading.kind, reading.problem),
            read_at=now(),
            kind=reading.kind,
            problem=reading.problem,
            recording_count=len(catalog.held_by[place]) if recordings else 0,
            is_cut_short=any(samples.facts.is_cut_short for samples in recordings),
        )
        if number % _FILES_PER_COMMIT == 0:
            lake.write("files", Ledger(files=list(seen.values()), verified=ledger.verified))
    unsound = {key for key, export in catalog.exports.items() if not _is_sound(lake, export, ledger)}
    kept = {export.samples.file for export in catalog.exports.values()}
    verified = {file: time for file, time in ledger.verified.items() if file in kept}
    lake.write("files", Ledger(files=list(seen.values()), verified=verified))
    mended = (
        {path.stem for path in catalog.damaged_records} & catalog.exports.keys()
        | (damaged.keys() - unsound)
        | games.keys()
    )
    for key, path in [
        *((key, lake.samples_path(file)) for key, file in damaged.items()),
        *((path.stem, path) for path in (*catalog.damaged_records, *damaged_games)),
    ]:
        fate = (
            "has been restored from its file in the inbox"
            if key in mended
            else "cannot be restored from the inbox; put its export back, or restore it from a backup"
        )
        notes.append(Note("lake", path.relative_to(home.root).as_posix(), f"it was damaged, and {fate}"))
    if erased_count:
        notes.append(
            Note(
                "erased",
                MAIN_INBOX,
                f"{erased_count} of its files belong to an erased player, and are not loaded; delete them",
            )
        )
    return Holdings(catalog.exports, list(games.values()), seen, unsound, notes)


def _is_sound(lake: Lake, export: Export, ledger: Ledger) -> bool:
    """A checksum is taken only when the file's size or time is not as it was."""
    file = export.samples.file
    try:
        status = lake.samples_path(file).stat()
    except FileNotFoundError:
        return False
    if (status.st_size, status.st_mtime_ns) != (export.samples.size_bytes, ledger.verified.get(file)):
        if not lake.is_intact(file):
            return False
        ledger.verified[file] = status.st_mtime_ns
    return True


def _inbox_notes(listing: Listing, seen: dict[Place, SeenFile]) -> list[Note]:
    notes = [
        Note(
            "unreachable",
            f"{inbox}/{folder}".rstrip("/"),
            f"it cannot be reached ({cause}), so nothing new was loaded from it; check its drive or share",
        )
        for (inbox, folder), cause in listing.unreachable.items()
    ]
    # A share that is not mounted leaves an empty folder behind.
    emptied = {
        inbox for (inbox, _), file in seen.items() if not file.gone_at and listing.could_see(inbox, "")
    }
    emptied -= {MAIN_INBOX, *(file.inbox for file in listing.files)}
    return notes + [
        Note("unreachable", inbox, "it held files and is now empty; check that it is mounted")
        for inbox in sorted(emptied)
    ]
