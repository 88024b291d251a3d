"""Where per-recording work runs: on threads, or on a Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from gazehouse.errors import UserError

MAX_THREADS = 4
"""Each holds a recording in memory, and Polars spreads its own work over every core anyway."""


@contextmanager
def open_executor(dask_scheduler: str | None = None, *, waits_for_disk: bool = False) -> Iterator[Executor]:
    """Work that `waits_for_disk` gets a thread more than there are cores."""
    if not dask_scheduler:
        threads = ThreadPoolExecutor(min(MAX_THREADS, (os.cpu_count() or 1) + waits_for_disk))
        try:
            yield threads
        finally:
            threads.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client

        client = Client(dask_scheduler, timeout=15, set_as_default=False)
    except ImportError:
        raise UserError(
            'gazehouse.toml names a dask_scheduler, but Dask is not installed; run `pip install ".[dask]"`'
        ) from None
    except (OSError, ValueError):
        raise UserError(
            f"gazehouse.toml: the dask_scheduler at {dask_scheduler} does not answer; start it, or remove the setting"
        ) from None
    with client:
        yield client.get_executor(pure=False, retries=2)
