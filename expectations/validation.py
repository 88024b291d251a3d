"""Great Expectations' verdict on some rows. It is imported only where this runs, in the worker."""

import atexit
import pickle
from collections.abc import Sequence
from functools import cache
from typing import Any

from expectations.rules import ColumnRule
from gazehouse.processes import Worker


def validate(rows: Any, rules: Sequence[ColumnRule], key: list[str]) -> tuple[dict[str, list[str]], bytes]:
    """Of a pandas frame: the offending keys by the expectation that they failed, and the results, packed for `write_page`."""
    import great_expectations as gx

    from expectations.cached import expectation_class

    batch = batch_definition().get_batch({"dataframe": rows})
    expectations = [expectation_class(name)(description=text, **arguments) for text, name, arguments in rules]
    # No values go into the results, since the Data Docs made from them would then name players.
    counts_only = {"result_format": "BASIC", "partial_unexpected_count": 0}
    results = batch.validate(gx.ExpectationSuite("audit", expectations), result_format=counts_only).results
    failures = {}
    for expectation in (
        result.expectation_config.to_domain_obj() for result in results if not result.success
    ):
        with_keys = {"result_format": "COMPLETE", "unexpected_index_column_names": key}
        found = batch.validate(expectation, result_format=with_keys).result.get("unexpected_index_list") or []
        failures[expectation.description] = [
            " ".join(str(row.get(column)) for column in key) for row in found
        ]
    return failures, pickle.dumps(results)


@cache
def batch_definition() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    rows = context.data_sources.add_pandas("working").add_dataframe_asset("rows")
    return rows.add_batch_definition_whole_dataframe("batch")


WORKER = Worker(batch_definition)
"""A process of its own, so that a run waits neither for the import nor for the Data Docs. Start it early."""
atexit.register(WORKER.stop)
