"""Install Gazehouse in a fresh environment outside the checkout, and run `demo` and `ui` there.

`python -m benchmarks.installation wheel` builds a wheel; `git` installs the last commit by its URL.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
_STARTING_S = 180


def requirement(source: str, folder: Path) -> str:
    if source == "git":
        return f"git+{CHECKOUT.as_uri()}"
    # From a copy, so that nothing left by an earlier build can stand in for a file that the wheel lacks.
    shutil.copytree(
        CHECKOUT,
        folder / "source",
        ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "warehouse", "gazehouse-demo"),
    )
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, folder / "source"],
        check=True,
        capture_output=True,
    )
    shutil.rmtree(folder / "source")
    return str(next(folder.glob("*.whl")))


@contextmanager
def served(command: list[str | Path], folder: Path) -> Iterator[Callable[[str], dict]]:
    """Start the UI, and give a function that asks it a GraphQL query."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(query: str) -> dict:
        body, headers = json.dumps({"query": query}).encode(), {"content-type": "application/json"}
        request = urllib.request.Request(f"http://127.0.0.1:{port}/graphql", body, headers)
        with direct.open(request, timeout=60) as response:
            return json.load(response)["data"]

    with subprocess.Popen(
        [*command, "--port", str(port)], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(_STARTING_S):
                with suppress(OSError):
                    ask("{ version }")
                    break
                time.sleep(1)
            yield ask
        finally:
            server.terminate()


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = folder / "environment" / "bin"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
        install = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            programs / "python",
            "install",
            "--no-compile",
            "-qq",
            "-c",
            CHECKOUT / "constraints.txt",
        ]
        subprocess.run([*install, requirement(source, folder)], check=True)
        start = time.perf_counter()
        printed = subprocess.run(
            [programs / "gazehouse", "demo"], cwd=folder, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
        took = time.perf_counter() - start
        assert (
            "Worth reviewing" in printed and (folder / "gazehouse-demo" / "reports" / "index.html").exists()
        ), printed
        with served([programs / "gazehouse", "ui", "--home", "gazehouse-demo"], folder) as ask:
            count = len(ask("{ assetNodes { id } }")["assetNodes"])
        assert count, "the UI served no assets"
        print(f"From the {source}: the demo ran in {took:.0f} s, and the UI served {count} assets.")


if __name__ == "__main__":
    main(sys.argv[1])
