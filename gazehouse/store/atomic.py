"""Writing a file so that a crash leaves the old one or the new one."""

import contextlib
import os
import secrets
import time
from pathlib import Path

TEMPORARY_SUFFIX = ".partial"


def write_atomically(path: Path, data: bytes | str, *, is_durable: bool = True) -> None:
    """`is_durable` also waits for the disk, which a file that can be made again does not need."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(8)}{TEMPORARY_SUFFIX}")
    try:
        with temporary.open("wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            if is_durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_abandoned(folder: Path, older_than_s: float = 0) -> None:
    """Delete what killed runs left half written in a folder, or below it."""
    for path in folder.rglob(f".*{TEMPORARY_SUFFIX}"):
        with contextlib.suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime >= older_than_s:
                path.unlink()
