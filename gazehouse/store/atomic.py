"""Writing a file so that a crash leaves the old one or the new one."""

import os
import secrets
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
