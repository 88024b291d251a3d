import os
import subprocess
import sys

import psutil
import pytest

from expectations.validation import WORKER
from gazehouse.errors import UserError


def test_an_error_that_nobody_waited_for_is_raised_next_and_only_once(tmp_path):
    WORKER.begin((tmp_path / "missing" / "page.html").write_text, "")
    with pytest.raises(FileNotFoundError):
        WORKER.call(abs, -1)
    assert WORKER.call(print, "not a reply") is None and WORKER.call(abs, -2) == 2


def test_a_worker_that_dies_is_named_as_the_cause_and_replaced():
    first = WORKER.call(os.getpid)
    with pytest.raises(UserError, match="worker process was stopped"):
        WORKER.call(os._exit, 1)
    assert WORKER.call(os.getpid) not in (first, os.getpid())


def test_it_ends_with_a_run_that_is_killed():
    script = "import os; from expectations.validation import WORKER; print(WORKER.call(os.getpid), flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        worker = psutil.Process(int(run.stdout.readline()))
        run.kill()
    _, alive = psutil.wait_procs([worker], timeout=20)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
