"""What differs between Windows and the other operating systems."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

IS_WINDOWS = sys.platform == "win32"

# The same clock as time.monotonic, except on Windows, where that one moves in steps of 16 ms.
monotonic = time.perf_counter


def has_folder(word: str) -> bool:
    """Whether a word is a path rather than a bare name."""
    return "/" in word or os.sep in word


def shell_line(words: Iterable[str]) -> str:
    """A command to paste into this system's shell."""
    return " ".join(map(shell_word, words))


if sys.platform == "win32":
    import _winapi
    import ctypes
    import msvcrt
    from concurrent.futures import ThreadPoolExecutor
    from ctypes import wintypes

    BATCH_SUFFIXES: tuple[str, ...] = (".cmd", ".bat")
    SHELL_ESCAPE = ""
    # Keywords of Popen that keep the terminal's Ctrl-C from a child.
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

    _PROGRAM_SUFFIXES = (".com", ".exe", *BATCH_SUFFIXES)
    _CREATE_SUSPENDED, _EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 0x4, 9, 0x2000
    _PIPE_BYTES, _POLL_SECONDS = 1024**2, 0.01
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("others", ctypes.c_size_t * 4),
            ("counters", ctypes.c_uint64 * 7),
            ("memory", ctypes.c_size_t * 4),
        )

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    class ProcessTree:
        """A command and all that it starts, in a job that Windows ends when this process dies."""

        def __init__(
            self, argv: Sequence[str], cwd: Path | None, env: Mapping[str, str], **more: Any
        ) -> None:
            command, program = _command_line(argv, cwd, env)
            with contextlib.ExitStack() as held:
                reading, writing = _winapi.CreatePipe(None, _PIPE_BYTES)
                self._output = msvcrt.open_osfhandle(reading, os.O_RDONLY)
                held.callback(os.close, self._output)
                with os.fdopen(msvcrt.open_osfhandle(writing, 0), "wb") as output:
                    self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
                    held.callback(_kernel.CloseHandle, self._job)
                    limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
                    setting = (_EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
                    _checked(_kernel.SetInformationJobObject(self._job, *setting))
                    self.popen = subprocess.Popen(
                        command,
                        executable=program,
                        cwd=cwd,
                        # Or a Python bot would crash on printing a suit's symbol.
                        env={"PYTHONIOENCODING": "utf-8", **env},
                        stdout=output,
                        stderr=output,
                        # Suspended, so that it starts nothing before it is in the job.
                        creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
                        **more,
                    )
                held.callback(self.popen.kill)
                process = wintypes.HANDLE(self.popen._handle)  # type: ignore[attr-defined]
                _checked(_kernel.AssignProcessToJobObject(self._job, process))
                _checked(ctypes.WinDLL("ntdll").NtResumeProcess(process) == 0)
                self._held = held.pop_all()

        def watch(self, on_readable: Callable[[], object]) -> None:
            # An event loop cannot wait for such a pipe, which is large enough to be polled.
            loop = asyncio.get_running_loop()
            self._poll = loop.call_later(_POLL_SECONDS, self.watch, on_readable)
            on_readable()

        def read(self) -> bytes:
            with contextlib.suppress(BrokenPipeError):
                if size := _winapi.PeekNamedPipe(msvcrt.get_osfhandle(self._output))[0]:
                    return os.read(self._output, int(size))
            return b""

        def kill(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)

        def close(self) -> None:
            self._poll.cancel()
            self._held.close()

    def _command_line(
        argv: Sequence[str], cwd: Path | None, env: Mapping[str, str]
    ) -> tuple[str, str]:
        """The command as one line, and the program that is given it."""
        if not (program := find_program(argv[0], cwd, env)):
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), argv[0])
        words = [program, *argv[1:]]
        if not program.lower().endswith(BATCH_SUFFIXES):
            return subprocess.list2cmdline(words), program
        # A batch file is run by cmd, which acts on these even between quotes.
        if any(re.search(r'["%\r\n]', word) for word in words):
            problem = 'a batch file cannot be given ", % or a line break; use an option for those'
            raise OSError(errno.EINVAL, problem, argv[0])
        shell = str(Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe"))
        return f'cmd /d /v:off /s /c "{shell_line(words)}"', shell

    def find_program(
        word: str, cwd: Path | None = None, env: Mapping[str, str] = os.environ
    ) -> str | None:
        """The file that a command's first word means. Windows would look only for an .exe."""
        has_suffix = word.lower().endswith(_PROGRAM_SUFFIXES)
        names = [word] if has_suffix else [word + suffix for suffix in _PROGRAM_SUFFIXES]
        if has_folder(word):  # Go leaves the suffix off a program, if it is told to.
            folders, names = [""], [*names, word]
        else:
            folders = [*filter(None, os.get_exec_path(env)), ""]
        files = (Path(cwd or "", folder.strip('"'), name) for folder in folders for name in names)
        return next((str(file.absolute()) for file in files if os.path.isfile(file)), None)  # noqa: PTH113

    def shell_word(word: str) -> str:
        if re.fullmatch(r"[\w.:/\\+-][\w.:/\\+@-]*", word):
            return word
        return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1)  # The space forces quotes.

    class _Loop(asyncio.ProactorEventLoop):
        def __init__(self) -> None:
            super().__init__()
            self._clock_resolution = 1e-6

        def time(self) -> float:
            return monotonic()

    def new_event_loop() -> asyncio.AbstractEventLoop:
        """A loop with fine timers that can start processes, which a notebook's own kind cannot."""
        ctypes.WinDLL("winmm").timeBeginPeriod(1)
        with ThreadPoolExecutor(1) as thread:  # On the main thread it would take over signals.
            return thread.submit(_Loop).result()

    def lock_writers_out(descriptor: int) -> bool:
        """Whether the lock was free. It bars readers too, so it lies far beyond the file's end."""
        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        os.lseek(descriptor, 1 << 40, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)
        return True

    def hold_folder(folder: Path) -> int:
        """A descriptor that marks the folder as in use until it is closed."""
        return os.open(folder / "held", os.O_CREAT | os.O_RDONLY)

    def is_held(folder: Path) -> bool:
        try:
            (folder / "held").unlink(missing_ok=True)
        except PermissionError:
            return True
        return False

else:
    import fcntl
    import signal

    BATCH_SUFFIXES: tuple[str, ...] = ()
    SHELL_ESCAPE = "\\"
    APART: dict[str, Any] = {"start_new_session": True}

    shell_word = shlex.quote
    new_event_loop = asyncio.new_event_loop

    class ProcessTree:
        """A command and all that it starts, in a process group."""

        def __init__(
            self, argv: Sequence[str], cwd: Path | None, env: Mapping[str, str], **more: Any
        ) -> None:
            self._loop = asyncio.get_running_loop()
            more |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **APART}
            self.popen = subprocess.Popen(argv, cwd=cwd, env=env, **more)
            assert self.popen.stdout
            self.output = self.popen.stdout

        def watch(self, on_readable: Callable[[], object]) -> None:
            os.set_blocking(self.output.fileno(), False)
            self._loop.add_reader(self.output.fileno(), on_readable)

        def read(self) -> bytes:
            """What it has printed since the last call, without waiting."""
            try:
                data = os.read(self.output.fileno(), 65536)
            except BlockingIOError:
                return b""
            if not data:
                self._loop.remove_reader(self.output.fileno())
            return data

        def kill(self) -> None:
            with contextlib.suppress(OSError):
                os.killpg(self.popen.pid, signal.SIGKILL)

        def close(self) -> None:
            self._loop.remove_reader(self.output.fileno())
            self.output.close()

    def find_program(word: str) -> str | None:
        return shutil.which(word)

    def lock_writers_out(descriptor: int) -> bool:
        from filelock import lock_descriptor

        return lock_descriptor(descriptor, blocking=False)

    def hold_folder(folder: Path) -> int:
        descriptor = os.open(folder, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        return descriptor

    def is_held(folder: Path) -> bool:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            return not lock_writers_out(descriptor)
        finally:
            os.close(descriptor)
