"""Running a table's expectations on its unaudited rows, and recording the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from expectations.data_docs import write_page
from expectations.rules import IDENTITIES, WARNINGS, ColumnRule, Rule, column_rules
from expectations.validation import WORKER, validate
from gazehouse.home import Home
from gazehouse.store.database import Database, among
from gazehouse.tables.declaration import Table

AUDIT_RECORDINGS = 100
SAMPLED_RECORDINGS = 3
SAMPLED_ROWS = 100_000
OFFENDERS = 10


@dataclass
class Verdict:
    row_count: int = 0
    failures: dict[str, list[str]] = field(default_factory=dict)
    """Some of the offending keys, by the expectation that they failed."""
    recordings: dict[str, str] = field(default_factory=dict)
    """Every offending recording, with an expectation that it failed."""
    results: list[bytes] = field(default_factory=list)
    """Great Expectations' own results, of the last batch, or of the first that failed."""

    @property
    def has_passed(self) -> bool:
        return not self.failures


def audit(database: Database, home: Home, table: Table, *, everything: bool = False) -> Verdict:
    """The blocking checks. Rows that are already audited are looked at again only for `everything`."""
    verdict = Verdict()
    if database.states()[table.name].is_audited and not everything:
        return verdict
    rules = [rule for rule in IDENTITIES if rule.table == table.name]
    key = list(table.key or ["recording_id"])
    for batch, these in _batches(database, table, everything):
        own = Verdict()
        rows = database.query(
            f"SELECT * FROM {table.name} WHERE {these}" + f" LIMIT {SAMPLED_ROWS}" * (not table.key)
        )
        # Without rows, only the first, on the list of columns, could fail.
        _validate(rows, list(column_rules(table))[: None if rows.height else 1], key, own)
        _check_rules(database, rules, these, own)
        database.record_audit(table, own.has_passed, batch)
        verdict.row_count += rows.height
        verdict.results = own.results if verdict.has_passed else verdict.results
        for rule, offenders in own.failures.items():
            verdict.failures[rule] = [*verdict.failures.get(rule, []), *offenders][:OFFENDERS]
            verdict.recordings |= {
                offender.split()[0]: rule for offender in offenders if key[0] == "recording_id"
            }
    WORKER.begin(partial(write_page, is_blocking=True), home, table.name, verdict.results)
    return verdict


def warn(database: Database, home: Home, table: Table) -> Verdict:
    """The checks on poor data, which block nothing and name every offender."""
    verdict = Verdict()
    _check_rules(database, [rule for rule in WARNINGS if rule.table == table.name], "true", verdict)
    WORKER.begin(partial(write_page, is_blocking=False), home, f"{table.name}_warnings", verdict.results)
    return verdict


def _batches(database: Database, table: Table, everything: bool) -> Iterator[tuple[list[str], str]]:
    if table.is_per_recording:
        ids = sorted(database.fingerprints(table)) if everything else database.unaudited_recordings(table)
        for start in range(0, max(len(ids), 1), AUDIT_RECORDINGS):
            yield (batch := ids[start : start + AUDIT_RECORDINGS]), among(batch)
    elif table.name == "gaze_samples":
        # The newest recordings come first: those that the quality rules have not met yet.
        sql = "SELECT recording_id FROM recording_plans ORDER BY recording_id IN (SELECT recording_id FROM recording_quality), recording_id LIMIT ?"
        yield [], among(key for (key,) in database.rows(sql, [SAMPLED_RECORDINGS]))
    else:
        yield [], "true"


def _check_rules(database: Database, rules: Sequence[Rule], these: str, verdict: Verdict) -> None:
    for rule in rules:
        rows = database.query(rule.sql.format(these=these)).select(
            "subject", pl.col("value").cast(pl.Float64).alias(rule.table)
        )
        limits = {"column": rule.table, "min_value": rule.low, "max_value": rule.high}
        verdict.row_count = verdict.row_count or rows.height
        between = ColumnRule(rule.description, "ExpectColumnValuesToBeBetween", limits)
        _validate(rows, [between], ["subject"], verdict)


def _validate(rows: pl.DataFrame, rules: list[ColumnRule], key: list[str], verdict: Verdict) -> None:
    # Text as categories makes the big tables' checks several times quicker.
    rows = rows.with_columns(pl.col(pl.String).cast(pl.Categorical) if rows.height > 10_000 else [])
    failures, results = WORKER.call(validate, rows.to_pandas(), rules, key)
    verdict.failures |= failures
    verdict.results.append(results)
