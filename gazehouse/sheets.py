"""Small tables that people type, as a spreadsheet saves them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from gazehouse.errors import UserError
from gazehouse.text import SEPARATORS, header_key, read_text, split_line

MAX_SHEET_BYTES = 50 * 2**20
_BLANKS = {"", "-", "–", "—", "n/a", "#n/a", "na", "null", "nan", "none"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_Reading = tuple[str, list[tuple[int, list[str]]]]
"""A separator, and the numbered lines that it gives."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """The filled cells, under their canonical column names."""
    overflow: bool
    """Whether the row has more cells than the header, so that they may have shifted."""


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    unknown_columns: list[str]
    columns: list[str | None]
    """The canonical name of each column in turn."""
    separator: str
    header_line: int


def _worksheets(path: Path) -> list[_Reading]:
    """Every cell of every worksheet, as text."""
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        frames = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        )
        return [("", list(enumerate(map(list, frame.fill_null("").iter_rows()), 1))) for frame in frames]
    except fastexcel.FastExcelError as error:
        raise UserError("it is not a readable workbook; save it again as .xlsx or CSV") from error


def read_sheet(path: Path, columns: Mapping[str, str], required: Collection[str]) -> Sheet:
    """The rows under the first line that names the required columns.

    `columns` maps each accepted spelling to its canonical name. The first required column
    holds names, so `NA` or `None` there is text, not a blank.
    """
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise UserError(f"it is over the limit of {MAX_SHEET_BYTES >> 20} MB")
    spellings = {header_key(spelling): name for spelling, name in columns.items()}
    readings = _worksheets(path) if path.suffix.lower() == ".xlsx" else _readings(path)
    if not any(cell.strip() for _, lines in readings for _, cells in lines for cell in cells):
        raise UserError("it is empty; restore it, or leave at least its header line")
    candidates = []
    for separator, lines in readings:
        for position, (_, header) in enumerate(lines[:50]):
            names = [spellings.get(header_key(cell)) for cell in header]
            if set(required) <= set(names):
                candidates.append((sum(map(bool, names)), separator, names, lines[position:]))
    if not candidates:
        raise UserError(f"no line names the column {' and '.join(required)}; add a header line that does")
    _, separator, names, ((header_line, header), *body) = max(candidates, key=lambda candidate: candidate[0])
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise UserError(f"it has two {repeated[0]} columns; remove one")
    verbatim = next(iter(required))
    rows = []
    for line, cells in body:
        texts = [_tidy(cell) for cell in cells]
        filled = {
            name: text
            for name, text in zip(names, texts, strict=False)
            if name and text and (name == verbatim or text.lower() not in _BLANKS)
        }
        if filled and cells != header and not (len(filled) == 1 and texts[0].startswith("# ")):
            rows.append(Row(line, filled, overflow=any(texts[len(header) :])))
    unknown = [cell for cell, name in zip(header, names, strict=True) if cell.strip() and not name]
    return Sheet(rows, unknown, names, separator, header_line)


def names_columns(path: Path, columns: Mapping[str, str], required: Collection[str]) -> bool:
    """Whether `read_sheet` would find its header."""
    try:
        return bool(read_sheet(path, columns, required).columns)
    except UserError:
        return False


def _readings(path: Path) -> list[_Reading]:
    """The file's numbered lines, split by each separator in turn."""
    text = read_text(path).replace("\r\r\n", "\n").rstrip("\x1a")
    lines = io.StringIO(text, newline=None).readlines()
    if max(map(len, lines), default=0) > csv.field_size_limit():
        raise UserError("it has a line too long for a sheet; save it again as CSV")
    return [(separator, _split(lines, separator)) for separator in SEPARATORS]


def _split(lines: list[str], separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return [(reader.line_num, cells) for cells in reader]
    except csv.Error:
        # A quote that was never closed would swallow every row after it.
        return [(number, split_line(line.rstrip("\n"), separator)) for number, line in enumerate(lines, 1)]


def as_text_cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe leads it."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _tidy(cell: str) -> str:
    text = " ".join(re.sub("[\0\u200b\ufeff]|^```\\w*$", "", cell).split())
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def whole_number(text: str) -> int:
    """A count or a rating, however its thousands are grouped.

    >>> [whole_number(text) for text in ("4,200", "4 200", "4.200", "4200.0", "4.2k")]
    [4200, 4200, 4200, 4200, 4200]
    """
    bare = re.sub(r"[\s'’]", "", text.lower())
    if re.fullmatch(r"\d+", bare):
        return int(bare)
    if grouped := re.fullmatch(r"(\d{1,3}(?:[.,]\d{3})+)(?:[.,]0{1,2})?", bare):
        return int(re.sub(r"[.,]", "", grouped[1]))
    value = decimal_number(bare.removesuffix("k")) * (1000 if bare.endswith("k") else 1)
    if abs(value - round(value)) > 1e-6:
        raise UserError(f"{text!r} is not a whole number")
    return round(value)


def parse_id(text: str) -> int:
    if re.search(r"\d[eE]\+?\d", text):
        raise UserError(
            f"a spreadsheet has rounded it to {text}; format the column as text and type it again"
        )
    if not 0 <= (value := whole_number(text)) < 2**63:
        raise UserError(f"{text!r} is not an id")
    return value


def decimal_number(text: str) -> float:
    """A measure with a decimal point or comma. `1,250` could be either, and is refused."""
    bare = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text)).replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", bare):
        raise UserError(
            f"{text!r} could be {bare.replace(',', '')} or {bare.replace(',', '.')}; write the one you mean"
        )
    if "," in bare and "." in bare:
        bare = bare.replace("," if bare.rfind(".") > bare.rfind(",") else ".", "")
    bare = bare.replace(",", ".")
    if not re.fullmatch(r"[+-]?(\d{1,15}\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", bare):
        raise UserError(f"{text!r} is not a number")
    return float(bare)


def seconds(text: str, longest_hours: int = 8) -> float:
    """Seconds, or a clock reading such as `12:34`, `-0:45` or `1:02:03`.

    A spreadsheet takes `12:34` for hours and minutes, and saves `12:34:00`, or a date with that time.
    That is undone where so many hours are impossible, and refused where they are not.

    >>> seconds("12:34"), seconds("-0:45"), seconds("90,5"), seconds("12:34:00")
    (754.0, -45.0, 90.5, 754.0)
    """
    if dated := re.fullmatch(r"(?:1899-12-31|1900-01-0(\d)) (\d\d):(\d\d):(\d\d)", text):
        text = f"{int(dated[1] or 0) * 24 + int(dated[2])}:{dated[3]}:{dated[4]}"
    if (padded := re.fullmatch(r"(\d+):(\d\d):00", text)) and text.strip("0:"):
        if int(padded[1]) < longest_hours:
            raise UserError(
                f"{text!r} could be hours or minutes; write it in seconds, or format the column as text"
            )
        text = text.removesuffix(":00")
    if ":" not in text:
        return decimal_number(text.removesuffix("s"))
    match = re.fullmatch(r"([-−]?)(?:(\d{1,2}):(?=[0-5]?\d:))?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)", text.strip())
    if not match:
        raise UserError(f"{text!r} is not a time; write it like 12:34")
    total = int(match[2] or 0) * 3600 + int(match[3]) * 60 + float(match[4].replace(",", "."))
    return -total if match[1] else total
