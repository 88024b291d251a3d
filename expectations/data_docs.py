"""Data Docs: Great Expectations' own rendering of each table's latest audit, in a page that works offline.

The stock page loads its scripts and styles from five CDNs, so only its sections are used.
"""

import json
import pickle
from functools import cache
from pathlib import Path
from typing import Any

from gazehouse.home import Home
from gazehouse.store.atomic import write_atomically
from gazehouse.timestamps import now


def write_page(home: Home, name: str, packed: list[bytes], *, is_blocking: bool) -> None:
    """Replace a suite's page, and its line in the index."""
    from great_expectations import RunIdentifier
    from great_expectations.core import ExpectationSuiteValidationResult
    from great_expectations.render.renderer import ValidationResultsPageRenderer

    results = [result for each in packed for result in pickle.loads(each)]
    met = sum(bool(result.success) for result in results)
    validation = ExpectationSuiteValidationResult(
        success=met == len(results),
        results=results,
        suite_name=name,
        statistics={
            "evaluated_expectations": len(results),
            "successful_expectations": met,
            "unsuccessful_expectations": len(results) - met,
            "success_percent": 100 * met / len(results),
        },
        meta={"run_id": RunIdentifier(run_name=name)},
    )
    summary = {
        "met": met,
        "count": len(results),
        "is_blocking": is_blocking,
        "at": f"{now():%Y-%m-%d %H:%M} UTC",
    }
    document = ValidationResultsPageRenderer().render(validation)
    page = _view().render(document, "audit.html", name=name, summary=summary)
    write_atomically(home.data_docs / f"{name}.html", page, is_durable=False)
    listed = home.data_docs / "suites.json"
    try:
        suites = json.loads(listed.read_bytes())
    except (OSError, ValueError):
        suites = {}
    suites[name] = summary
    write_atomically(listed, json.dumps(suites), is_durable=False)
    index = _view().env.get_template("suites.html").render(suites=sorted(suites.items()))
    write_atomically(home.data_docs / "index.html", index, is_durable=False)


@cache
def _view() -> Any:
    from great_expectations.render.view import DefaultJinjaPageView

    view = DefaultJinjaPageView(custom_views_directory=str(Path(__file__).with_name("templates")))
    view.env.auto_reload = False  # It asks for a template at every cell.
    return view
