"""Runs the library's work as a good guest: Ctrl-C stops it, and its warnings become Python's."""
import contextlib
import functools
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any

from gpclab import _core
from gpclab._errors import InputError, warn

# One large factorisation cannot be interrupted. If work goes on for this many seconds after Ctrl-C,
# it is left to end by itself at its next checkpoint.
PATIENCE = 0.6

_running: set[Any] = set()
_local = threading.local()


def thread_count(n_jobs: int | None) -> int:
    """Reads n_jobs as joblib does. By default it follows the limit that joblib sets in workers."""
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return int(limit) if limit.isdecimal() else 0
    if n_jobs == 0:
        raise InputError("n_jobs cannot be 0")
    return int(n_jobs if n_jobs > 0 else max(_core.default_threads() + 1 + n_jobs, 1))


def perform(
    work: Callable[..., Any],
    *arguments: Any,
    n_jobs: int | None = None,
    on_progress: Callable[[int, int, float], None] | None = None,
) -> Any:
    """Returns work(job, *arguments).

    Python handles a signal only while its main thread is free, so the work gets its own thread.
    """
    job = _core.Job(thread_count(n_jobs))
    outcome: Future[Any] = Future()

    def run() -> None:
        _running.add(job)
        try:
            outcome.set_result(work(job, *arguments))
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            _running.discard(job)

    thread = threading.Thread(target=run, name="gpclab", daemon=False)
    try:
        thread.start()
        while not outcome.done():
            wait([outcome], timeout=0.1)
            for message in job.take_warnings():
                warn(message)
            if on_progress is not None:
                on_progress(*job.progress())
    except BaseException:
        job.stop()
        wait([outcome], timeout=PATIENCE)
        raise
    thread.join()
    if on_progress is not None:
        on_progress(*job.progress())
    for message in job.take_warnings():
        warn(message)
    if (error := outcome.exception()) is not None:
        raise error.with_traceback(None)
    return outcome.result()


class WarningRouter:
    """Within this, a thread may send its warnings to a cell, which stores them with its result.

    Python's warnings are global, so the first thread in sets them, and the last restores them.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._saved = contextlib.ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._saved.enter_context(warnings.catch_warnings())
                warnings.simplefilter("always", append=True)
                setattr(
                    warnings, "showwarning", functools.partial(self._route, warnings.showwarning)
                )

    def __exit__(self, *error: Any) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._saved.close()

    @staticmethod
    def _route(
        show: Callable[..., None], message: Any, category: type[Warning], *rest: Any
    ) -> None:
        if sink := getattr(_local, "sink", None):
            sink(f"{category.__name__}: {' '.join(str(message).split())}")
        else:
            show(message, category, *rest)


routed_warnings = WarningRouter()


@contextlib.contextmanager
def warnings_sent_to(sink: Callable[[str], None]) -> Iterator[None]:
    _local.sink = sink
    try:
        yield
    finally:
        _local.sink = None


def _before_fork() -> None:
    # A thread that has just been joined holds on to the pool for a moment longer.
    for _ in range(50):
        if _running or _core.release_threads():
            return
        time.sleep(0.001)


os.register_at_fork(before=_before_fork, after_in_child=_running.clear)
