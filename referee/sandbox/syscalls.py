"""The seccomp filter: system calls that would get around a limit or reach another sandbox."""

from __future__ import annotations

import ctypes
import errno
import mmap
import os
import signal
import socket
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from referee.sandbox.limits import SandboxError

_ALLOW, _RETURN_ERRNO = 0x7FFF0000, 0x00050000
_GREATER, _MASKED_EQUAL = 6, 7
_PRETEND = 0
"""As an errno: the call does nothing and reports success."""

_CLONE_NEWUSER = 0x10000000
_PR_SET_PDEATHSIG = 1
_MFD_CLOEXEC = 1
_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW = 6, 7, 37, 38
_F_GETLK, _F_OFD_GETLK, _F_SETSIG, _F_SETLEASE, _F_GETLEASE, _F_NOTIFY = 5, 36, 10, 1024, 1025, 1026
_F_SETPIPE_SZ, _F_SET_RW_HINT, _F_SETDELEG = 1031, 1036, 1040
_AF_NETLINK = 16

# Libraries fall back on older calls when these seem not to exist.
_ABSENT = (
    # Its flags are behind a pointer, where a filter cannot look.
    "clone3",
    # Memory that no process is charged for.
    "memfd_create memfd_secret shmget msgget semget mq_open vmsplice",
    # They show what another sandbox does with a shared file.
    "inotify_init inotify_init1 fanotify_init mincore cachestat",
    # Parts of the kernel that namespaces do not divide, or that act outside this filter.
    "add_key keyctl request_key syslog bpf perf_event_open userfaultfd io_setup io_uring_setup",
    "ptrace process_vm_readv process_vm_writev pidfd_getfd",
    "unshare setns mount umount2 pivot_root chroot fsopen open_tree move_mount mount_setattr",
)


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


class _Rule(NamedTuple):
    calls: str
    errno: int
    when: _Comparison | None = None


def _equals(argument: int, value: int, mask: int = 0xFFFFFFFF) -> _Comparison:
    """The mask matters: the kernel ignores the upper half of an `int`, so a bot could fill it."""
    return _Comparison(argument, _MASKED_EQUAL, mask, value)


def _rules_for_all() -> Iterator[_Rule]:
    for calls in _ABSENT:
        yield _Rule(calls, errno.ENOSYS)
    yield _Rule("clone", errno.EPERM, _equals(0, _CLONE_NEWUSER, _CLONE_NEWUSER))
    yield _Rule("sched_setaffinity", errno.EPERM)
    yield _Rule("prctl", errno.EPERM, _equals(0, _PR_SET_PDEATHSIG))
    # Such pages stay in memory after they have left every process's count.
    shared_anonymous = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    yield _Rule("mmap", errno.EPERM, _equals(3, shared_anonymous, shared_anonymous))
    for command in (_F_SETLEASE, _F_GETLEASE, _F_NOTIFY, _F_SET_RW_HINT, _F_SETDELEG):
        yield _Rule("fcntl", errno.EINVAL, _equals(1, command))
    yield _Rule("fcntl", errno.EPERM, _equals(1, _F_SETPIPE_SZ))
    # A network namespace does not confine every family: vsock leads out of a virtual machine.
    yield _Rule("socket socketpair", errno.EAFNOSUPPORT, _Comparison(0, _GREATER, _AF_NETLINK, 0))
    for family in set(range(_AF_NETLINK)) - {socket.AF_UNIX, socket.AF_INET, socket.AF_INET6}:
        yield _Rule("socket socketpair", errno.EAFNOSUPPORT, _equals(0, family))


def _rules_for_seats() -> Iterator[_Rule]:
    # Partners would see each other's locks, and the time stamps of /dev/null.
    yield _Rule("flock utime utimes futimesat utimensat", _PRETEND)
    for command in (_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW):
        yield _Rule("fcntl", _PRETEND, _equals(1, command))
    for command in (_F_GETLK, _F_OFD_GETLK):
        yield _Rule("fcntl", errno.ENOLCK, _equals(1, command))
    # Off its turn a seat's process group is stopped. Nothing may leave it, or wake it.
    yield _Rule("setsid setpgid", _PRETEND)
    yield _Rule("timer_create pidfd_send_signal", errno.ENOSYS)
    yield _Rule("kill tkill rt_sigqueueinfo", errno.EPERM, _equals(1, signal.SIGCONT))
    yield _Rule("tgkill rt_tgsigqueueinfo", errno.EPERM, _equals(2, signal.SIGCONT))
    yield _Rule("clone", errno.EPERM, _equals(0, signal.SIGCONT, 0xFF))
    yield _Rule("fcntl", errno.EINVAL, _equals(1, _F_SETSIG))


@cache
def compiled_filter(is_seat: bool) -> bytes:
    """The filter as bubblewrap takes it. A call in another architecture's format is fatal."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise SandboxError("libseccomp is not installed; install the package libseccomp2") from None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    try:
        for rule in (*_rules_for_all(), *(_rules_for_seats() if is_seat else ())):
            for call in rule.calls.split():
                number = library.seccomp_syscall_resolve_name(call.encode())
                if number == -1 and call == "cachestat":  # Newer than some libraries.
                    number = 451
                when = (1, ctypes.byref(rule.when)) if rule.when else (0, None)
                action = _RETURN_ERRNO | rule.errno
                if library.seccomp_rule_add_array(context, action, number, *when):
                    raise SandboxError(f"libseccomp cannot filter {call}; install a newer one")
        with os.fdopen(memory_file(), "rb") as file:
            if library.seccomp_export_bpf(context, file.fileno()):
                raise SandboxError("libseccomp cannot compile the sandbox's filter")
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def memory_file() -> int:
    """A descriptor of a file on no disk. Conda's Python has no `os.memfd_create`."""
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"sandbox", _MFD_CLOEXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor
