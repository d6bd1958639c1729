"""One running sandbox.

It starts in two steps. A shell inside reports that the sandbox stands, and waits. The referee
opens the sandbox's /proc and its writable folders while nothing untrusted has run, and only then
lets the shell become the command. So a failure before that is the host's, and after it the bot's.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import resource
import secrets
import shutil
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from referee.processes.process import BotProcess, Reaper
from referee.processes.reaper import numbered
from referee.sandbox import layout
from referee.sandbox.group import ProcessGroup
from referee.sandbox.limits import MB, Limits, SandboxError, claim_cpu
from referee.sandbox.syscalls import compiled_filter, memory_file
from referee.sandbox.toolchains import SYSTEM_PATH
from referee.sandbox.usage import Allowance, find_excess

_WAIT_THEN_RUN = ("/bin/sh", "-c", 'echo >&0 && read _ && exec "$@" </dev/null', "sandbox")
_SET_UP_SECONDS = 60
_WATCH_SECONDS = 0.1
_LONGEST_COMMAND_BYTES = 16_384
# Builds are cut off by memory; a compiler's threads should not meet a seat's limit.
_FEWEST_BUILD_PROCESSES = 256
# A range that neither distributions nor container managers hand out.
_SPARE_USERS = range(0x7000_0000, 0x7FFE_0000)
_NAMESPACES = ("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts")


class Sandbox(BotProcess):
    """Use `await ready()`, then `release()`; and always `end()`, then `close_folders()`."""

    def __init__(
        self,
        argv: Sequence[str],
        limits: Limits,
        *,
        is_seat: bool,
        cpu: int,
        on_output: Callable[[bytes], None],
        cleaner: Reaper,
        mounts: Iterable[str] = (),
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.excess: str | None = None
        """The limit for which it was killed."""
        self.user = secrets.choice(_SPARE_USERS) if os.geteuid() == 0 else None
        """Even without capabilities root owns the host's devices, so root's bots run as others."""
        self.allowed = _allowance(limits, is_seat)
        self._writable = [layout.SCRATCH] if is_seat else [layout.SCRATCH, layout.BOT_FOLDER]
        self._cpu = cpu
        self._folders: dict[Path, int] = {}
        self._group: ProcessGroup | None = None
        self._watchdog: asyncio.TimerHandle | None = None
        self._passed: list[int] = []
        try:
            with contextlib.ExitStack() as undo:
                self._control, inner = socket.socketpair()
                undo.callback(self._control.close)
                self._passed.append(inner.detach())
                self._info = undo.enter_context(os.fdopen(memory_file(), "rb"))
                self._passed.append(os.dup(self._info.fileno()))
                options = ["--info-fd", str(self._passed[1]), *self._options(limits, is_seat)]
                options += [*mounts, "--remount-ro", "/", "--chdir", str(layout.BOT_FOLDER)]
                command = [
                    *(_program("taskset"), "--cpu-list", str(cpu)),
                    # If the host runs out of memory, the kernel picks a bot first.
                    *(_program("choom"), "-n", "1000", "--"),
                    *(_program("bwrap"), "--args", self._pass("\0".join([*options, ""])), "--"),
                    *self._restrictions(),
                    *_WAIT_THEN_RUN,
                    *argv,
                ]
                variables = {**layout.environment(limits, is_seat), **(env or {})}
                stdin, *others = self._passed
                super().__init__(command, Path("/"), variables, on_output, cleaner, stdin, others)
                undo.pop_all()
        except OSError as error:
            raise SandboxError(f"cannot start a sandbox: {error.strerror}") from None
        finally:
            for descriptor in self._passed:
                os.close(descriptor)
        # Else a bot that runs as another user could not open /dev/stderr.
        os.fchmod(self._tree.output.fileno(), 0o622)

    def _options(self, limits: Limits, is_seat: bool) -> list[str]:
        options = [*_NAMESPACES, "--unshare-cgroup-try", "--hostname", "sandbox"]
        options += ["--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        if self.user:
            for needed_by_setpriv in ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"):
                options += ["--cap-add", needed_by_setpriv]
        else:
            options += ["--unshare-user", "--disable-userns"]
        options += ["--seccomp", self._pass(compiled_filter(is_seat))]
        options += ["--dir", str(layout.BOT_FOLDER), "--dir", "/etc"]
        for folder in self._writable:
            size = str(self.allowed.disk_mb * MB)
            options += ["--perms", "0777", "--size", size, "--tmpfs", str(folder)]
        options += layout.system_mounts(limits, is_seat)
        user, group = self.user or os.getuid(), self.user or os.getgid()
        for name, text in {
            "passwd": f"bot:x:{user}:{group}::{layout.SCRATCH}:/bin/sh\n",
            "hosts": "127.0.0.1 localhost sandbox\n",
        }.items():
            options += ["--perms", "0644", "--file", self._pass(text), f"/etc/{name}"]
        return options

    def _restrictions(self) -> list[str]:
        """Commands that run inside, each giving something up and then becoming the next."""
        words = []
        if self.user:
            words += ["setpriv", f"--reuid={self.user}", f"--regid={self.user}", "--clear-groups"]
            words += ["--bounding-set=-all", "--inh-caps=-all", "--"]
        # The watchdog can say why it kills. This only holds a fork bomb until the watchdog looks.
        processes = _within_own_limit(resource.RLIMIT_NPROC, 2 * self.allowed.processes + 8)
        files = _within_own_limit(resource.RLIMIT_NOFILE, 1024)
        words += ["prlimit", f"--nproc={processes}", f"--nofile={files}"]
        return [*words, "--core=0", "--nice=0", "--rtprio=0", "--"]

    def _pass(self, data: str | bytes) -> str:
        """The number of a file with these contents, which bubblewrap inherits."""
        self._passed.append(memory_file())
        os.pwrite(self._passed[-1], os.fsencode(data), 0)
        return str(self._passed[-1])

    async def ready(self) -> None:
        """Wait until the sandbox stands. Raises `SandboxError` if it never will."""
        self._control.setblocking(False)
        try:
            async with asyncio.timeout(_SET_UP_SECONDS):
                if not await self._loop.sock_recv(self._control, 1):
                    await asyncio.wait([self.exited])
                    raise _refusal(self.log_tail() or f"bubblewrap {self.describe_exit()}")
            first = json.loads(os.pread(self._info.fileno(), 4096, 0))["child-pid"]
            self._group = ProcessGroup(first)
            for folder in (Path("/proc"), *self._writable):
                self._folders[folder] = os.open(f"/proc/{first}/root{folder}", os.O_DIRECTORY)
            self._proc = self.outside(Path("/proc"))
        except TimeoutError:
            raise _refusal(f"it was not set up after {_SET_UP_SECONDS} s") from None
        except OSError as error:
            raise _refusal(f"it cannot be watched: {error.strerror}") from None

    def outside(self, folder: Path) -> Path:
        """The referee's path to one of the sandbox's writable folders. It outlasts the sandbox."""
        return Path(f"/proc/self/fd/{self._folders[folder]}")

    @property
    def disks(self) -> list[Path]:
        return [self.outside(folder) for folder in self._writable]

    def release(self) -> None:
        """Let the command run."""
        try:
            self._control.send(b"\n")
        except OSError:
            raise _refusal("it was killed before its bot started") from None
        self._watchdog = self._loop.call_later(_WATCH_SECONDS, self._watch)

    def pause(self) -> None:
        if self._group and self._popen.returncode is None:
            self._group.stop(self._proc)

    def move_to(self, cpu: int) -> None:
        """While it is paused."""
        if cpu != self._cpu and self._group and self._popen.returncode is None:
            self._group.move_to(cpu)
            self._cpu = cpu

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def kill(self) -> None:
        """The kernel ends every process of a sandbox with its first, and then `exited` is set."""
        self._signal(signal.SIGKILL)

    async def until_empty(self) -> None:
        """After `exited`, wait for whatever the command left running to be gone too."""
        while any(pid != 1 for pid in numbered(self._proc)):
            await asyncio.sleep(0.01)

    def describe_exit(self) -> str:
        if self.excess:
            return f"was killed for using {self.excess}"
        # This is how bubblewrap passes on a death by signal.
        if (number := self.exited.result() - 128) in signal.valid_signals():
            return f"was killed by signal {number} ({signal.strsignal(number)})"
        return super().describe_exit()

    def end(self) -> None:
        self.kill()
        self._group = None
        if self._watchdog:
            self._watchdog.cancel()
        self._control.close()
        self._info.close()
        super().end()

    def close_folders(self) -> None:
        """Free what the sandbox wrote."""
        while self._folders:
            os.close(self._folders.popitem()[1])

    def _signal(self, number: int) -> None:
        if self._group and self._popen.returncode is None:
            self._group.send(number)

    def _watch(self) -> None:
        self.excess = find_excess(self._proc, self.disks, self.allowed)
        if self.excess:
            self.kill()
        elif not self.exited.done():
            self._watchdog = self._loop.call_later(_WATCH_SECONDS, self._watch)


@contextlib.asynccontextmanager
async def lone_sandbox(
    argv: Sequence[str], limits: Limits, **options: Any
) -> AsyncIterator[Sandbox]:
    """A sandbox with a CPU of its own, ready to be released."""
    with claim_cpu() as cpu, contextlib.closing(Reaper()) as reaper:
        sandbox = Sandbox(argv, limits, cpu=cpu, cleaner=reaper, **options)
        try:
            await sandbox.ready()
            yield sandbox
        finally:
            sandbox.end()
            sandbox.close_folders()


def command_problem(argv: Sequence[str]) -> str | None:
    """Checked first, as the kernel's refusal of a long command would look like the host's fault."""
    if sum(len(os.fsencode(word)) + 1 for word in argv) > _LONGEST_COMMAND_BYTES:
        return f"has a command of more than {_LONGEST_COMMAND_BYTES:,} bytes; put it in a script"
    return None


def _allowance(limits: Limits, is_seat: bool) -> Allowance:
    if is_seat:
        return Allowance(limits.memory_mb, limits.processes, limits.scratch_mb)
    processes = max(limits.processes, _FEWEST_BUILD_PROCESSES)
    return Allowance(limits.build_memory_mb, processes, limits.build_disk_mb)


def _within_own_limit(kind: int, wanted: int) -> int:
    hard = resource.getrlimit(kind)[1]
    return wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)


def _program(name: str) -> str:
    found = shutil.which(name) or shutil.which(name, path=":".join(SYSTEM_PATH))
    if found is None:
        package = "bubblewrap" if name == "bwrap" else "util-linux"
        raise SandboxError(f"the sandbox needs {name}; install the package {package}")
    return found


def _refusal(cause: str) -> SandboxError:
    advice = ""
    if "Unknown option" in cause:
        advice = "; install bubblewrap 0.8 or newer"
    elif "namespace" in cause or "uid map" in cause or "RTM_NEWADDR" in cause:
        advice = "; this host must let bubblewrap create namespaces (see docs/reference/sandbox.md)"
    return SandboxError(f"cannot start a sandbox: {' '.join(cause.split())}{advice}")
