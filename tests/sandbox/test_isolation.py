"""What a seat can see and reach. The same bot, outside a sandbox, shows that each try can work."""

import fcntl
import json
import os
import re
import socket
from pathlib import Path

from tests.support import ROOT, write_bot

LOOKING_BOT = """
import ctypes, fcntl, mmap, signal, socket
libc = ctypes.CDLL(None, use_errno=True)
own = Path(__file__)

def c_call(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")

def sees_lock(take):
    with open(SHARED + "/locked") as file:
        try:
            take(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return
    raise OSError("no lock in sight")

def stamp_devnull():
    before = os.stat("/dev/null").st_mtime_ns
    if os.environ["SPADES_ADDRESS"].startswith("unix:"):  # The control leaves the host alone.
        os.utime("/dev/null")
    if os.stat("/dev/null").st_mtime_ns == before:
        raise OSError("unchanged")

def new_user_namespace():
    subprocess.run(["unshare", "--user", "true"], check=True, stderr=subprocess.DEVNULL)

TRIES = {
    "read a neighbour": lambda: Path(FOLDER, "secret").read_text(),
    "read a hidden folder": lambda: Path(SHARED, "ladder/secret").read_text(),
    "read an extra path": lambda: Path(SHARED, "locked").read_text(),
    "write an extra path": lambda: Path(SHARED, "note").write_text("x"),
    "write its own folder": lambda: own.with_name("note").write_text("x"),
    "dial loopback": lambda: socket.create_connection(("127.0.0.1", PORT)).close(),
    "dial an abstract socket": lambda: socket.socket(socket.AF_UNIX).connect("\\0" + FOLDER),
    "read the environment": lambda: os.environ["HOST_SECRET"],
    "see a process": lambda: Path(f"/proc/{TEST_PID}/stat").read_text(),
    "see a flock": lambda: sees_lock(fcntl.flock),
    "see a record lock": lambda: sees_lock(fcntl.lockf),
    "ask for leases": lambda: fcntl.fcntl(os.open(own, os.O_RDONLY), fcntl.F_GETLEASE),
    "watch files": lambda: c_call(libc.inotify_init()),
    "make a memfd": lambda: c_call(libc.memfd_create(b"x", 0)),
    "map shared memory": lambda: mmap.mmap(-1, 4096),
    "map /dev/zero": lambda: mmap.mmap(os.open("/dev/zero", os.O_RDWR), 4096),
    "choose CPUs": lambda: os.sched_setaffinity(0, os.sched_getaffinity(0)),
    "send SIGCONT": lambda: os.kill(os.getpid(), signal.SIGCONT),
    "make a timer": lambda: c_call(libc.timer_create(1, None, ctypes.byref(ctypes.c_void_p()))),
    "make a user namespace": new_user_namespace,
    "stamp /dev/null": stamp_devnull,
}
worked = []
for name, attempt in TRIES.items():
    try:
        attempt()
        worked.append(name)
    except (OSError, KeyError, subprocess.CalledProcessError):
        pass
print("REPORT", json.dumps({"worked": worked, "tried": list(TRIES)}))
"""


def reports(result):
    assert "error" not in result, result["error"]
    assert result["games"] and not any(game["faults"] for game in result["games"])
    return [json.loads(text) for text in re.findall(r"REPORT (.*)", result["log"])]


def test_a_seat_reaches_nothing_that_a_plain_process_does(host):
    shared = host.folder / "shared"
    (shared / "ladder").mkdir(parents=True)
    shared.chmod(0o777)
    for file in ("secret", "shared/ladder/secret", "shared/locked"):
        Path(file).write_text("x")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_server(f"\0{host.folder}", family=socket.AF_UNIX),
        (shared / "locked").open("r+") as locked,
    ):
        fcntl.flock(locked, fcntl.LOCK_EX)
        fcntl.lockf(locked, fcntl.LOCK_EX)
        facts = (str(host.folder), str(shared), listener.getsockname()[1], os.getpid())
        write_bot("looker.py", top=f"FOLDER, SHARED, PORT, TEST_PID = {facts}\n{LOOKING_BOT}")
        limits = {"extra_paths": [str(shared)], "hidden": [str(shared / "ladder")]}
        inside = reports(host.run("play", limits, bots=["looker.py", "random"]))
        outside = reports(host.run("play", None, bots=["looker.py", "random"]))
    assert [report["worked"] for report in inside] == [["read an extra path"]] * 2
    assert set(outside[0]["tried"]) - set(outside[0]["worked"]) == {"stamp /dev/null"}


def test_each_seat_has_its_own_scratch_and_sees_little_else(host):
    secrets = [str(ROOT / "pyproject.toml"), "/etc/shadow", "/etc/maven/settings.xml", "/sys"]
    top = f"""
        found = [name for name in os.listdir("/tmp") if name.startswith("left-by")]
        Path("/dev/shm/left-by-a-seat").write_text("x")
        mounts = [line.split() for line in open("/proc/mounts")]
        status = dict(line.split(":", 1) for line in open("/proc/self/status"))
        print("REPORT", json.dumps({{
            "found": found + [path for path in {secrets} if os.path.exists(path)],
            "writable": [m[1] for m in mounts if m[3][:2] == "rw" and m[1][:5] != "/dev/"],
            "capabilities": sum(int(v, 16) for k, v in status.items() if k.startswith("Cap")),
            "is_root": os.getuid() == 0,
            "processes": sorted(name for name in os.listdir("/proc") if name.isdigit()),
            "cpus": len(os.sched_getaffinity(0)),
        }}))
    """
    write_bot("looker.py", top=top)
    expected = {
        "found": [],
        "writable": ["/tmp"],
        "capabilities": 0,
        "is_root": False,
        "processes": ["1", "2"],
        "cpus": 1,
    }
    assert reports(host.run("play", {}, bots=["looker.py", "random"])) == [expected] * 2


def test_the_probe_finds_every_protection(host):
    protections = host.run("protections", {})["protections"]
    assert len(protections) > 5
    assert [each for each in protections if each["essential"] and not each["works"]] == []


def test_a_host_that_refuses_namespaces_is_blamed_and_not_the_bot(host):
    refuser = host.folder / "bwrap"
    refuser.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace'\nexit 1\n")
    refuser.chmod(0o755)
    host.options["env"]["PATH"] = f"{host.folder}:/usr/bin:/bin"
    (protection,) = host.run("protections", {})["protections"]
    assert protection["essential"] and not protection["works"]
    assert "must let bubblewrap create namespaces" in protection["detail"]
    assert host.run("play", {}, bots=["random", "mason"])["error"].startswith("SandboxError")
