"""The `gazehouse` command. Heavy libraries are imported only by the commands that need them."""

import io
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gazehouse.errors import UserError, describe_os_error
from gazehouse.home import Home

app = typer.Typer(
    help="An eye-tracking warehouse for Dota 2.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", metavar="DIR", help="The home; else GAZEHOUSE_HOME, else ./warehouse."),
]
Recordings = Annotated[list[str] | None, typer.Option("--recording", help="Compute this recording again.")]
Players = Annotated[
    list[str] | None, typer.Option("--player", help="Compute this player's recordings again.")
]
Force = Annotated[bool, typer.Option("--force", help="Compute everything again.")]
Output = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Write it instead of printing.")
]
Host = Annotated[str, typer.Option(help="The address that the PCs post to; 0.0.0.0 for any.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]

LOOPBACK, LISTEN_PORT = "127.0.0.1", 3570

Format = StrEnum("Format", ["table", "csv", "json"])
FileFormat = StrEnum("FileFormat", ["parquet", "csv", "xlsx"])
Preset = StrEnum("Preset", ["squad", "demo", "academy", "avemo", "perry"])
Dialect = StrEnum("Dialect", ["mixed", "studio", "pro_lab"])


def _home(stated: Path | None) -> Home:
    """The home, with any waiting publication put in place and any erasure finished."""
    home = Home.locate(stated)
    if home.pending.exists():
        from gazehouse.store.published import finish_swap

        finish_swap(home)
    if home.erasure.exists() or home.republish.exists():
        from orchestration.commands.forget import resume_forgetting

        resume_forgetting(home)
    return home


@app.command()
def demo(
    home: Annotated[Path, typer.Option(metavar="DIR", help="A home for the demo alone.")] = Path(
        "gazehouse-demo"
    ),
) -> None:
    """Simulate a squad, run the nightly job, and show the result."""
    from orchestration.commands.demo import run_demo

    run_demo(_home(home))


@app.command()
def init(home: HomeOption = None) -> None:
    """Write commented settings, roster templates and the inbox."""
    from orchestration.commands.init import initialise

    initialise(_home(home))


@app.command()
def ingest(
    home: HomeOption = None, recording: Recordings = None, player: Players = None, force: Force = False
) -> None:
    """Load new exports and publish their tables, without models."""
    from orchestration.commands.run import run_job

    run_job(_home(home), "ingest", recordings=recording, players=player, force=force)


@app.command()
def run(
    home: HomeOption = None, recording: Recordings = None, player: Players = None, force: Force = False
) -> None:
    """Run the nightly job: ingest, models and reports."""
    from orchestration.commands.run import run_job

    run_job(_home(home), "nightly", recordings=recording, players=player, force=force)


@app.command()
def study(
    name: Annotated[
        str | None, typer.Argument(help="regression, hyperplanes, gaze-bins or lstm; all by default.")
    ] = None,
    home: HomeOption = None,
    force: Force = False,
) -> None:
    """Repeat the theses' experiments on this cohort."""
    from orchestration.commands.run import run_studies

    run_studies(_home(home), name, force)


@app.command()
def sql(
    query: Annotated[
        str | None, typer.Argument(help="The query, or - to read it from standard input.")
    ] = None,
    home: HomeOption = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Read the query from it.")
    ] = None,
    output: Output = None,
    format: Annotated[
        Format | None, typer.Option(help="A table by default, or as --output's name ends.")
    ] = None,
) -> None:
    """Query the published warehouse, read-only."""
    from orchestration.commands.sql import run_query

    run_query(_home(home), query, file, output, format)


@app.command()
def status(
    home: HomeOption = None,
    everything: Annotated[bool, typer.Option("--all", help="List every item, however many.")] = False,
    write_matches: Annotated[
        bool,
        typer.Option(
            "--write-matches", help="Add prefilled rows to matches.csv for recordings without a clock."
        ),
    ] = False,
) -> None:
    """Show the last run and what needs attention. Exits 1 after a failed run or when stale."""
    from orchestration.commands.status import print_status

    if write_matches:
        from orchestration.commands.match_rows import write_missing_rows

        write_missing_rows(_home(home))
    elif not print_status(_home(home), everything):
        raise typer.Exit(1)


@app.command()
def listen(
    home: HomeOption = None,
    host: Host = LOOPBACK,
    port: Port = LISTEN_PORT,
    config: Annotated[
        str | None, typer.Option(metavar="STATION", help="Print the game's .cfg for this PC instead.")
    ] = None,
    output: Output = None,
) -> None:
    """Record a game log for each PC and match, from Dota's Game State Integration."""
    from orchestration.commands import listen

    if config is not None:
        listen.print_config(Home.locate(home), config, host, port, output)
    elif output:
        raise UserError("--output names the file for a .cfg; give --config STATION too")
    else:
        listen.listen(Home.locate(home), host, port)


@app.command()
def fetch(home: HomeOption = None) -> None:
    """Fetch matches from OpenDota, as far as its limits allow, for the next run to publish."""
    from orchestration.commands.run import run_fetch

    run_fetch(_home(home))


@app.command()
def ui(
    home: HomeOption = None,
    port: Port = 3000,
    listen: Annotated[bool, typer.Option("--listen", help="Record game logs too.")] = False,
    listen_host: Host = LOOPBACK,
    listen_port: Port = LISTEN_PORT,
) -> None:
    """Start Dagster's UI and daemon on this machine, with the schedules on."""
    from orchestration.commands.listen import listening
    from orchestration.commands.ui import serve

    located = _home(home)
    with listening(located, listen_host, listen_port) if listen else nullcontext():
        raise typer.Exit(serve(located, LOOPBACK, port))


@app.command()
def inspect(file: Path, home: HomeOption = None) -> None:
    """Show what would be read from a file, and its quality, without loading it."""
    from orchestration.commands.inspect import print_inspection

    print_inspection(Home.locate(home), file)


@app.command()
def score(
    file: Path,
    home: HomeOption = None,
    game: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A game log of it.")] = None,
    horn_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When in it the game clock read 0:00.")
    ] = None,
    role: Annotated[int | None, typer.Option(min=1, max=5)] = None,
) -> None:
    """Give one export's quality, metrics, percentiles and VAI, and store nothing."""
    from orchestration.commands.score import print_scores

    print_scores(_home(home), file, game or [], {"horn_at_s": horn_at, "role": role})


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    home: HomeOption = None,
    format: FileFormat = FileFormat.parquet,
    player: Annotated[list[str] | None, typer.Option(help="Only this player's rows.")] = None,
    samples: Annotated[bool, typer.Option("--samples", help="Add gaze_samples.")] = False,
    real_names: Annotated[
        bool, typer.Option("--real-names", help="Keep names, paths and match ids.")
    ] = False,
) -> None:
    """Write the tables and their dictionary as files, with pseudonyms."""
    from gazehouse.api.exporting import export_tables
    from gazehouse.progress import progress_bar

    options = {"with_samples": samples, "with_real_names": real_names}
    count = export_tables(
        _home(home), folder, format.value, players=player or [], progress=progress_bar, **options
    )
    names = "real names" if real_names else "pseudonyms. Gaze itself can still identify a person"
    print(f"Wrote {count} tables and their dictionary to {folder}, with {names}.")


@app.command()
def simulate(
    home: HomeOption = None,
    preset: Preset = Preset.squad,
    players: Annotated[int | None, typer.Option(min=1)] = None,
    matches: Annotated[int | None, typer.Option(min=1, help="For each player.")] = None,
    minutes: Annotated[float | None, typer.Option(min=0.1, max=600)] = None,
    skill_share: Annotated[
        float | None, typer.Option(min=0, max=1, help="How much of the habits skill explains.")
    ] = None,
    rate_hz: Annotated[float | None, typer.Option(min=10, max=2000)] = None,
    noise_deg: Annotated[float | None, typer.Option(min=0, max=5)] = None,
    bad_recordings: Annotated[int | None, typer.Option(min=0)] = None,
    dialect: Dialect = Dialect.mixed,
    full: Annotated[
        bool, typer.Option("--full", help="Write every column, as when everything is ticked.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Write a simulated cohort's exports, game files and roster into an empty home."""
    from orchestration.commands.demo import write_simulation

    cohort = {"players": players, "matches": matches, "minutes": minutes, "bad_recordings": bad_recordings}
    changes = {**cohort, "skill_share": skill_share, "dialect": dialect.value, "is_full": full, "seed": seed}
    write_simulation(_home(home), preset.value, changes, {"rate_hz": rate_hz, "noise_deg": noise_deg})


@app.command()
def rebuild(home: HomeOption = None) -> None:
    """Check the lake, and rebuild every table and report from it."""
    from orchestration.commands.rebuild import rebuild_home

    rebuild_home(_home(home))


@app.command()
def forget(
    player: str,
    home: HomeOption = None,
    lift: Annotated[
        bool, typer.Option("--lift", help="Let new recordings load under this name again.")
    ] = False,
) -> None:
    """Erase a player from the lake, the databases, the studies' results, the reports and the run history."""
    from orchestration.commands.forget import forget_player, lift_name

    (lift_name if lift else forget_player)(_home(home), player)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except UserError as error:
        sys.exit(f"gazehouse: {error}")
    except OSError as error:
        sys.exit(f"gazehouse: {describe_os_error(error)}")
