import subprocess
import sys

import pytest
from typer.testing import CliRunner

from orchestration.cli import app


@pytest.fixture
def cli():
    """Runs a command in this process and gives what it printed. A `UserError` is raised as it is."""

    def cli(home, *arguments, exit_code=0):
        result = CliRunner().invoke(app, [*arguments, "--home", str(home.root)], catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.stdout

    return cli


@pytest.fixture
def start():
    """Starts a command as a user would, in a process of its own."""

    def start(home, *arguments, **options):
        command = [sys.executable, "-m", "orchestration", *arguments, "--home", str(home.root)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    return start
