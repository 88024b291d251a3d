"""Reading and detecting through the Python API, for each dialect: `python -m benchmarks.reading`."""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.measure import POSITION_COLUMNS, median_seconds, pymovements_fixations
from gazehouse.exports import read_export
from gazehouse.gaze.fixations import detect_fixations
from gazehouse.settings import FixationSettings, Format
from gazehouse.simulate.cohort import Cohort, Match, simulate
from gazehouse.simulate.writers import write_pro_lab, write_studio

_FORMATS = [Format(files="*", time="t", time_unit="ms", x="x", y="y")]
_TIME = pl.col("time_ms")
_EYES = [(eye, axis, size) for eye in ("left", "right") for axis, size in (("x", 1920), ("y", 1080))]


def savings(match: Match, folder: Path) -> Iterator[tuple[str, Path]]:
    """The same match in each dialect and packing."""
    write_studio(studio := folder / "studio.tsv", match.samples, match.session, is_full=True)
    yield "Studio 3, 82 columns", studio
    write_pro_lab(path := folder / "export", match.samples, match.session, is_full=True)
    yield "Pro Lab", path
    text = path.read_text("utf-8")
    packings = {
        "UTF-16": text.encode("utf-16"),
        "gzip": gzip.compress(text.encode(), 1),
        "by R": text.replace("\t\t", "\tNA\t").encode(),
    }
    for name, data in packings.items():
        path.write_bytes(data)
        yield f"Pro Lab, {name}", path
    pl.read_csv(studio, separator="\t", columns=POSITION_COLUMNS).write_excel(
        workbook := folder / "export.xlsx"
    )
    yield "Studio 3, xlsx of 3 columns", workbook
    pixels = {f"GazePoint{axis.upper()}{eye.title()}": pl.col(f"{eye}_{axis}_px") for eye, axis, _ in _EYES}
    shares = {(eye, axis): pl.col(f"{eye}_{axis}_px") / size for eye, axis, size in _EYES}
    tuples = {
        f"{eye}_gaze_point_on_display_area": pl.format(
            "({}, {})", shares[eye, "x"], shares[eye, "y"]
        ).fill_null("(nan, nan)")
        for eye in ("left", "right")
    }
    device_time = {"device_time_stamp": (_TIME * 1000).cast(pl.Int64)}
    dialects = {
        "Studio 1/2": {
            "Timestamp": _TIME.round(),
            **{name: value.fill_null(-1280) for name, value in pixels.items()},
        },
        "PyGaze": {
            "TimeStamp": _TIME,
            **{name: value.fill_null(-1) for name, value in pixels.items()},
            "PupilSizeLeft": 3,
        },
        "Pro SDK, tuples": device_time | tuples,
        "Titta": device_time
        | {f"{eye}_gaze_point_on_display_area_{axis}": value for (eye, axis), value in shares.items()},
        "E-Prime": {
            "TETTime": _TIME,
            **{f"{axis}GazePos{eye}Eye": value.fill_null(-1) for (eye, axis), value in shares.items()},
        },
        "[[formats]]": {"t": _TIME, "x": "x_px", "y": "y_px"},
    }
    for name, columns in dialects.items():
        match.samples.select(**columns).write_csv(path, separator="\t", float_precision=4)
        yield name, path


def main() -> None:
    small, large = (next(simulate(Cohort(1, 1, minutes, has_games=False, seed=2027))) for minutes in (1, 40))
    screen = large.session.screen

    def ours(path: Path, filter_: str = "adaptive", gaze_only: bool = False) -> float:
        settings = FixationSettings(filter=filter_)
        return median_seconds(
            lambda: [
                detect_fixations(each.samples, screen, settings)
                for each in read_export(path, _FORMATS, gaze_only=gaze_only)
            ]
        )

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small_s = {name: ours(path) for name, path in savings(small, folder)}
        print("| Dialect | 1 minute | 40 minutes | MB |")
        for name, path in savings(large, folder):
            print(
                f"| {name} | {small_s[name] * 1000:.0f} ms | {ours(path) * 1000:.0f} ms | {path.stat().st_size / 1e6:.0f} |"
            )
        wide, narrow = folder / "studio.tsv", folder / "narrow.tsv"
        pl.read_csv(wide, separator="\t", columns=POSITION_COLUMNS).write_csv(narrow, separator="\t")
        for label, path in (("a file of the three columns", narrow), ("the three columns of 82", wide)):
            peer = median_seconds(lambda path=path: pymovements_fixations(path, with_positions=False), 15)
            for filter_ in ("adaptive", "tobii_pro_lab"):
                took = ours(path, filter_, gaze_only=True)
                print(
                    f"{label}, {filter_}: {took * 1000:.0f} ms against pymovements' {peer * 1000:.0f} ms, {took / peer:.2f} of it"
                )


if __name__ == "__main__":
    main()
