"""Running coroutines together, and from code that blocks.

Every blocking call shares one event loop, on a thread of its own: the caller may have a loop
running already, and gRPC does not work well with several.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import os
import threading
from collections.abc import Callable, Collection, Coroutine, Iterable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from referee.errors import RefereeError
from referee.processes.system import new_event_loop

T = TypeVar("T")

# A signal that another thread receives is noticed only when the caller wakes.
_WAKE_SECONDS = 0.1

_Job = tuple[Callable[[], Any], Future[Any]]
_caller_jobs: contextvars.ContextVar[SimpleQueue[_Job | None]] = contextvars.ContextVar("jobs")
_loops_by_process: dict[int, asyncio.AbstractEventLoop] = {}


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """The work's result. Ctrl-C cancels the work, lets it clean up, and is then raised."""
    loop, ended = _shared_loop(), threading.Event()
    jobs: SimpleQueue[_Job | None] = SimpleQueue()
    tasks: list[asyncio.Task[T]] = []

    def start() -> None:
        _caller_jobs.set(jobs)
        tasks.append(loop.create_task(work))
        tasks[0].add_done_callback(end)

    def end(task: asyncio.Task[T]) -> None:
        if not task.cancelled():
            task.exception()  # Or asyncio would log an error that an interruption overtook.
        ended.set()
        jobs.put(None)

    loop.call_soon_threadsafe(start)
    try:
        while not ended.is_set():
            with contextlib.suppress(Empty):
                if job := jobs.get(timeout=_WAKE_SECONDS):
                    _run_job(*job)
    except BaseException:
        loop.call_soon_threadsafe(lambda: tasks[0].cancel())
        ended.wait()
        raise
    return tasks[0].result()


async def in_calling_thread(function: Callable[[], T]) -> T:
    """Run a function on the thread that waits in `run_blocking`, where Ctrl-C can reach it."""
    result: Future[T] = Future()
    _caller_jobs.get().put((function, result))
    return await asyncio.wrap_future(result)


async def in_thread(function: Callable[[], T]) -> T:
    """Even when cancelled it waits for the function, whose folders may be removed next."""
    task = asyncio.create_task(asyncio.to_thread(function))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.gather(task, return_exceptions=True)


async def run_together(work: Iterable[Coroutine[Any, Any, Any]], until: str) -> list[Any]:
    """Like a task group, but it raises the first error as it is and can stop at the first end."""
    tasks = [asyncio.create_task(job) for job in work]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=until)
    finally:
        for task in tasks:
            task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
    for result in results:
        if isinstance(result, Exception):
            raise result
    if any(task.cancelled() for task in ended):
        raise RefereeError("a part of the run was cancelled before it was done; run it again")
    return results


async def wait_for_any(futures: Collection[asyncio.Future[Any]], seconds: float) -> bool:
    """Whether one ends in time. While this process is suspended, the time stands still."""
    loop = asyncio.get_running_loop()
    while seconds > 0:
        began, step = loop.time(), min(seconds, _WAKE_SECONDS)
        if (await asyncio.wait(futures, timeout=step, return_when=asyncio.FIRST_COMPLETED))[0]:
            return True
        seconds -= min(loop.time() - began, 2 * step)
    return False


def _run_job(function: Callable[[], T], result: Future[T]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(function())
        except Exception as error:
            result.set_exception(error)


def _shared_loop() -> asyncio.AbstractEventLoop:
    # By process, since a fork keeps its parent's loop but not the thread that runs it.
    if os.getpid() not in _loops_by_process:
        loop = new_event_loop()
        if _loops_by_process.setdefault(os.getpid(), loop) is loop:
            threading.Thread(target=_serve, args=[loop], name="referee", daemon=True).start()
        else:
            loop.close()
    return _loops_by_process[os.getpid()]


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # A task that exits stops the loop. Its caller gets the exit, and other callers play on.
        with contextlib.suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()
