"""Starting Python without its imports, which are most of what a bot or a command costs.

After `install`, `subprocess` starts Python bots, the `referee` command and Dask by forking a
server that has done their imports. The fork is a real child of the caller, with the command line,
environment, folder and streams that were asked for. What cannot be given so is started as usual,
and so is everything while `COLD_START` is set: see the fixture `cold_starts`.
"""

import atexit
import ctypes
import gc
import io
import marshal
import os
import runpy
import socket
import subprocess
import sys
import threading
from pathlib import Path
from types import ModuleType

_BOT = ("spades_sdk.client", "spades_sdk.stdio.ids", "spades_bots.mason", "grpc._channel", "json")
_REFEREE = (*_BOT, "referee.cli.app", "referee.api", "referee.matches.runner", "pydantic.types")
IMPORTS = {
    "bot": _BOT,
    "ace": (*_BOT, "spades_bots.ace"),
    "referee": _REFEREE,
    "ladder": (*_REFEREE, "referee.ladder.server"),
    "dask": ("dask.cli", "distributed.cli.dask_scheduler", "distributed.cli.dask_worker"),
}
# Python and the libraries read these as they load, so a fork cannot have others.
_READ_EARLY = ("PYTHON", "LANG", "LC_", "TZ", "LD_", "GRPC_", "PROTOCOL_", "DASK_", "COLD_START")
_APPLIED = ("PYTHONPATH", "PYTHONUNBUFFERED")
_LONGEST_REQUEST = 1 << 17

_CLONE3, _CLONE_PARENT, _CLONE_CHILD_TID = 435, 0x8000, 0x0120_0000
_PR_SET_MM, _PR_SET_MM_MAP, _PR_GET_TID_ADDRESS = 35, 14, 40
_libc = ctypes.PyDLL(None)

_fork_exec = subprocess._fork_exec
_first_env, _servers, _lock, _kept = {}, {}, threading.Lock(), []


def install():
    _first_env.update(os.environ)
    _first_env.pop("PYTHONPATH", None)
    subprocess._fork_exec = _start


def _start(*given):
    args, _, _, passed, cwd, variables, stdin, _, _, stdout, _, stderr = given[:12]
    is_apart, group, *user, umask, preexec = given[15:22]
    argv, env = list(map(os.fsdecode, args)), dict(os.environ)
    if variables is not None:
        env = dict(os.fsdecode(each).split("=", 1) for each in variables)
    is_plain = len(passed) == 1 and (*user, umask, preexec) == (None, None, None, -1, None)
    if is_plain and (kind := _kind(argv, env)) and _early(env) == _early(_first_env):
        folder = str(Path(os.fsdecode(cwd or "")).absolute())
        group = None if is_apart else os.getpgrp() if group < 0 else group
        request = argv, env, folder, group, os.nice(0)
        streams = [own if fd < 0 else fd for own, fd in enumerate((stdin, stdout, stderr))]
        if pid := _ask(kind, marshal.dumps(request), streams):
            return pid
    return _fork_exec(*given)


def _kind(argv, env):
    if argv[0] != sys.executable:
        return None
    match argv[1 + (argv[1:2] == ["-P"]) :]:
        case ["-m", "dask", *_]:
            return "dask"
        case ["-m", "spades_bots.ace"]:
            return "ace"
        case ["-m", module, *words] if module.partition(".")[0] == "referee":
            return "ladder" if "ladder" in (*module.split("."), *words[:1]) else "referee"
        case [first, *_] if "SPADES_TOKEN" in env and (first == "-m" or first.endswith(".py")):
            return "bot"
    return None


def _early(env):
    return {k: v for k, v in env.items() if k.startswith(_READ_EARLY) and k not in _APPLIED}


def _ask(kind, request, streams):
    """The fork's id, or 0."""
    with _lock:
        if kind not in _servers:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                command = [sys.executable, "-uP", __file__, kind]
                quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
                _kept.append(
                    subprocess.Popen(command, stdin=theirs, cwd="/", env=_first_env, **quiet)
                )
            _servers[kind] = ours
        try:
            socket.send_fds(_servers[kind], [request], streams)
            return int(_servers[kind].recv(32) or 0)
        except OSError:
            return 0
        except BaseException:  # Its answer would be taken for the next one's.
            _servers.pop(kind).close()
            raise


def _serve(line):
    """Returns only in a fork, with the command that it is to run."""
    # It holds none of the caller's streams, and gets none of the signals for the caller's group.
    os.setpgid(0, 0)
    with Path(os.devnull).open("r+b") as nothing:
        for number in range(3):
            os.dup2(nothing.fileno(), number)
    _show_in_proc(["fork server"], {})  # If this fails, the caller does without the server.
    while True:
        request, streams, *_ = socket.recv_fds(line, _LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        argv, env, cwd, group, niceness = marshal.loads(request)
        if not _can_run(argv, env, cwd):
            line.send(b"0")
        elif not _fork_sibling():
            if group is None:
                os.setsid()
            else:
                os.setpgid(0, group)
            os.nice(niceness - os.nice(0))
            _become(argv, env, cwd, streams)
            # Only now, as the caller may signal it or its group at once.
            with line:
                line.send(b"%d" % os.getpid())
            return argv
        for stream in streams:
            os.close(stream)


def _search_path(argv, env, cwd):
    """What Python puts first on its path: for the program, and from PYTHONPATH."""
    own = {"-P": [], "-m": [cwd]}.get(argv[1], [Path(cwd, argv[1]).resolve().parent])
    given = [Path(cwd, each) for each in env.get("PYTHONPATH", "").split(":") if each]
    return [os.path.realpath(each) for each in own], list(map(os.path.normpath, given))


def _can_run(argv, env, cwd):
    """Not if it is missing, or if it may want other modules than those that are loaded."""
    program = Path(cwd, argv[1 + (argv[1] == "-P")])
    try:
        source = b"" if program.name == "-m" and Path(cwd).is_dir() else program.read_bytes()
    except OSError:
        return False
    if b"sys.path" in source or b"sys.modules" in source:
        return False
    own, given = _search_path(argv, env, cwd)
    for entry in (entry for folder in own + given for entry in Path(folder).glob("*")):
        if entry.stem != "sitecustomize" and (module := sys.modules.get(entry.stem)):
            file = Path(getattr(module, "__file__", None) or "/")
            if not file.resolve().is_relative_to(entry.resolve()):
                return False
    return True


def _fork_sibling():
    """`os.fork`, but the new process is a child of this one's parent."""
    tid = ctypes.c_uint64()
    _checked(_libc.prctl(_PR_GET_TID_ADDRESS, ctypes.byref(tid)))
    arguments = (ctypes.c_uint64 * 8)(_CLONE_PARENT | _CLONE_CHILD_TID, 0, tid.value)
    _libc.PyOS_BeforeFork()
    pid = _checked(_libc.syscall(_CLONE3, arguments, ctypes.c_size_t(ctypes.sizeof(arguments))))
    (_libc.PyOS_AfterFork_Parent if pid else _libc.PyOS_AfterFork_Child)()
    return pid


def _become(argv, env, cwd, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    _show_in_proc(argv, env)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        os.close(streams[number])
        is_raw, old = bool(number and env.get("PYTHONUNBUFFERED")), getattr(sys, name)
        file = open(number, "wb" if number else "rb", 0 if is_raw else -1, closefd=False)  # noqa: SIM115
        by_line = number == 2 or file.isatty()
        new = io.TextIOWrapper(file, old.encoding, old.errors, "\n", by_line, is_raw)
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def _show_in_proc(argv, env):
    """The referee and the tests know processes by their command line and environment."""
    texts = [os.fsencode("\0".join([*x, ""])) for x in (argv, map("=".join, env.items()))]
    memory = ctypes.create_string_buffer(b"".join(texts))
    _kept.append(memory)
    start, (first, second) = ctypes.addressof(memory), map(len, texts)
    stat = ["", "", "", *Path("/proc/self/stat").read_text().rpartition(") ")[2].split()]
    _libc.sbrk.restype = ctypes.c_uint64
    same = [*(int(stat[n]) for n in (26, 27, 45, 46, 47)), _libc.sbrk(None), int(stat[28])]
    moved = start, start + first, start + first, start + first + second
    layout = (ctypes.c_uint64 * 13)(*same, *moved, 0, 0xFFFF_FFFF << 32)  # A `prctl_mm_map`.
    size = ctypes.c_size_t(ctypes.sizeof(layout))
    _checked(_libc.prctl(_PR_SET_MM, ctypes.c_long(_PR_SET_MM_MAP), layout, size, None))


def _checked(result):
    if result < 0:
        raise OSError("this kernel cannot fork so")
    return result


def _run(argv):
    own, given = _search_path(argv, os.environ, os.getcwd())  # noqa: PTH109
    sys.path[:0] = given
    if any(Path(folder, "sitecustomize.py").exists() for folder in given):
        sys.modules.pop("sitecustomize", None)
        __import__("sitecustomize")
    sys.path[:0] = own
    _kept.append(sys.modules["__main__"])
    main = sys.modules["__main__"] = ModuleType("__main__")
    sys.orig_argv, sys.argv = argv, argv[1 + (argv[1] == "-P") :]
    if sys.argv[0] == "-m":
        if not hasattr(sys.modules.get(sys.argv[1]), "__path__"):
            sys.modules.pop(sys.argv[1], None)
        runpy._run_module_as_main(sys.argv.pop(1))
    else:
        main.__file__ = str(Path(sys.argv[0]).absolute())
        exec(compile(Path(main.__file__).read_bytes(), main.__file__, "exec"), vars(main))


def _end_quickly():
    """As Python ends, but without unloading the libraries, which is half of a short bot's cost."""
    threading._shutdown()
    atexit._run_exitfuncs()
    vars(sys.modules["__main__"]).clear()
    gc.collect()
    sys.stdout.flush()
    os._exit(0)


def _main(kind):
    line = socket.socket(fileno=os.dup(0))
    gc.disable()
    for name in IMPORTS[kind]:
        __import__(name)
    gc.freeze()
    gc.enable()
    argv = _serve(line)
    # A referee leaves a copy of itself behind, from which its own children are forked.
    while _kind(argv, os.environ) in ("referee", "ladder"):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        if os.fork():
            theirs.close()
            _servers.update(dict.fromkeys(("bot", "referee", "ladder"), ours))
            break
        ours.close()
        argv = _serve(theirs)
    install()
    _run(argv)
    if _kind(argv, os.environ) in ("bot", "ace"):
        _end_quickly()


if __name__ == "__main__":
    _main(sys.argv[1])
