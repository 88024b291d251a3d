"""Each kind of check fails on rows that break it."""

import shutil

import polars as pl
import pytest

from expectations.audit import audit, warn
from expectations.rules import IDENTITIES, WARNINGS
from expectations.validation import WORKER
from gazehouse.home import Home
from gazehouse.store.warehouse import Warehouse
from gazehouse.tables.catalog import TABLES

TABLE = {table.name: table for table in TABLES}
BREAKS = [
    ("players", "INSERT INTO players FROM players LIMIT 1", "unique: player_id"),
    ("visits", "INSERT INTO visits FROM visits LIMIT 1", "unique: recording_id, start_ms"),
    (
        "recordings",
        "UPDATE recordings SET offscreen_share = 1.5",
        "offscreen_share is at least 0 and at most 1",
    ),
    (
        "saccades",
        "UPDATE saccades SET amplitude_deg = 'nan' WHERE rowid = 0",
        "amplitude_deg is never null",
    ),
    ("source_files", "UPDATE source_files SET status = 'lost'", "status is one of"),
    ("recording_quality", "UPDATE recording_quality SET valid_minutes = 99", "Valid time is at most"),
    (
        "recording_quality",
        "UPDATE recording_quality SET rejection_reason = NULL",
        "has a reason exactly when",
    ),
    ("valid_spans", "DELETE FROM valid_spans WHERE rowid = 0", "spans add up"),
    ("recordings", "DELETE FROM players WHERE rowid = 0", "player is in players"),
    ("fixations", "UPDATE fixations SET span = span + 1 WHERE rowid = 0", "within a span"),
    ("visits", "DELETE FROM visits WHERE rowid = 5", "Visits cover"),
    ("visits", "UPDATE visits SET previous_aoi = NULL", "No visit is split"),
    ("transitions", "DELETE FROM transitions WHERE rowid = 0", "sum to 1"),
    ("match_metrics", "DELETE FROM match_metrics WHERE rowid = 0", "for every accepted recording"),
    ("minute_metrics", "DELETE FROM minute_metrics WHERE minute = 2", "slices add up"),
]
POOR = [
    ("player_data_quality", "UPDATE player_data_quality SET loss_rise = 0.2", "loss of samples"),
    ("player_data_quality", "UPDATE player_data_quality SET offscreen_rise = 0.05", "drifting"),
    ("player_data_quality", "UPDATE player_data_quality SET rejected_count = 3", "over half"),
    ("recordings", "UPDATE recordings SET rejection_reason = 'it was set aside'", "is set aside"),
    ("source_files", "UPDATE source_files SET status = 'refused', reason = 'no'", "has loaded"),
    (
        "source_files",
        "INSERT INTO intake_notes VALUES ('unreachable', 'simulated-share', NULL, 'no')",
        "can be reached",
    ),
    (
        "roster_problems",
        "INSERT INTO roster_problems VALUES ('players.csv', 2, 'simulated-01')",
        "can be read",
    ),
]


@pytest.fixture
def warehouse(squad, tmp_path):
    home = Home(tmp_path)
    home.work.mkdir()
    shutil.copy(squad.working_database, home.working_database)
    with Warehouse(home) as warehouse:
        yield warehouse


def test_every_rule_is_broken_by_some_case():
    assert all(
        any(words in rule.description for *_, words in BREAKS + POOR) for rule in IDENTITIES + WARNINGS
    )


@pytest.mark.parametrize(("table", "change", "words"), BREAKS, ids=[case[2] for case in BREAKS])
def test_a_broken_table_is_left_unaudited_with_its_offending_keys(warehouse, table, change, words):
    warehouse.database.rows(change)
    verdict = audit(warehouse.database, warehouse.home, TABLE[table], everything=True)
    assert [keys for name, keys in verdict.failures.items() if words in name and keys]
    assert not warehouse.database.states()[table].is_audited


@pytest.mark.parametrize(("table", "change", "words"), POOR, ids=[case[2] for case in POOR])
def test_poor_data_only_warns_and_the_data_docs_name_nobody(warehouse, table, change, words):
    assert not any(words in name for name in warn(warehouse.database, warehouse.home, TABLE[table]).failures)
    warehouse.database.rows(change)
    (keys,) = (
        keys
        for name, keys in warn(warehouse.database, warehouse.home, TABLE[table]).failures.items()
        if words in name
    )
    assert "simulated-" in keys[0] and warehouse.database.states()[table].is_audited
    WORKER.finish()
    page = (warehouse.home.data_docs / f"{table}_warnings.html").read_text("utf-8")
    assert (words in page, "simulated-" in page, "http" in page.replace("http-equiv", "")) == (
        True,
        False,
        False,
    )


def test_a_models_failed_rows_give_way_to_its_last_good_ones(warehouse):
    database, table = warehouse.database, TABLE["player_vai"]
    good = database.query("FROM player_vai")
    database.replace(table, pl.concat([good, good]), keeps_last_audited=True)
    assert not audit(warehouse.database, warehouse.home, table).has_passed
    warehouse.release()
    assert warehouse.database.query("FROM player_vai").equals(good)
