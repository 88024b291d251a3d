"""Short digests that say whether work must be done again."""

import hashlib
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent


def fingerprint(*parts: object) -> str:
    """Of values whose `repr` is the same in every process."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:16]


@cache
def code_fingerprint(*patterns: str) -> str:
    """Of the package's files that match the patterns, such as `gaze/*`."""
    paths = sorted(path for pattern in patterns for path in _ROOT.glob(pattern) if path.is_file())
    assert paths, f"no source file matches {patterns}"
    return fingerprint([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths])
