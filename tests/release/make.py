"""Write `stored/`. Only the release's own Python may run this; see README.md."""

import contextlib
import gzip
import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

# Last, so that the installed release is found before this checkout.
sys.path.append(str(Path(__file__).resolve().parents[2]))

import spades_sdk
from referee import __version__
from tests.release import hosting, pins, playing
from tests.support import REFEREE, referee, wait_until

STORED = {"0.1.0": pins.STORED, "0.2.0": pins.SECOND}[__version__]
IS_SECOND = STORED == pins.SECOND


def store(name, value):
    """One line for each top-level key."""
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items())
    (STORED / f"{name}.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def pack(folder, target, prefix=""):
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, prefix + path.relative_to(folder).as_posix())


def store_record(name):
    # A header's commands name the scratch folder. They are never run.
    record = Path(f"{name}.jsonl").read_bytes().replace(bytes(Path.cwd()) + b"/", b"")
    (STORED / "records").mkdir(exist_ok=True)
    (STORED / "records" / f"{name}.jsonl.gz").write_bytes(gzip.compress(record, mtime=0))


def records():
    runs = playing.HAND_PAIRS if IS_SECOND else playing.RUNS
    store("runs", {name: playing.observe_run(name) for name in runs})
    lines = Path(f"{next(iter(runs))}.jsonl").read_bytes().splitlines(keepends=True)
    Path("cut.jsonl").write_bytes(b"".join(lines[:6]) + lines[6][:200])
    for name in (*runs, "cut"):
        store_record(name)
    stats = {name: playing.run_json("stats", f"{name}.jsonl") for name in runs}
    store("stats", {name: playing.figures(summary) for name, summary in stats.items()})
    if not IS_SECOND:
        pack(Path(spades_sdk.__file__).parent, STORED / "inputs" / "sdk.zip", "spades_sdk/")
        store("tools", {name: observe() for name, observe in playing.TOOLS.items()})


def tunings():
    words = "tune tunable --target 100 --seed 1 --shared-process --no-clock --time 2m --out"
    store("tuning", playing.run_json(*words.split(), "finished.jsonl"))
    stopped = Path("stopped.jsonl")
    with subprocess.Popen([*REFEREE, *words.split(), stopped]) as process:
        wait_until(lambda: stopped.exists() and '"gains"' in stopped.read_text())
        process.send_signal(signal.SIGINT)
    for name in ("finished", "stopped"):
        store_record(name)


def enter_fading(site, token):
    """A bot whose second version breaks after its check."""
    Path("fading").mkdir()
    Path("fading/bot.toml").write_text('name = "fading"\nrun = "python bot.py"\n')
    source = Path("plain.py").read_text()
    Path("fading/bot.py").write_text(source)
    site.submit(token, "fading")
    last = time.time() + 40
    breaking = f"assert __import__('time').time() < {last}, 'out of date'\n        return 3"
    Path("fading/bot.py").write_text(source.replace("return 3", breaking))
    site.submit(token, "fading")
    time.sleep(max(0, last - time.time()))


def fill(site, token):
    """Upload so much that under 16 KiB of the cap is left, which is less than an upgrade adds."""
    with contextlib.closing(sqlite3.connect("club/ladder.db")) as database:
        [(used,)] = database.execute(
            "SELECT (SELECT sum(size) FROM versions) + (SELECT sum(stored_bytes) FROM matches)"
            " + page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
    ballast = "# Ballast\n" * ((2**20 - used - 12_000) // 10)
    Path("ballast.py").write_text(ballast + Path("plain.py").read_text())
    site.submit(token, "ballast.py")


def ladder():
    def host(command, *args):
        referee("ladder", command, "club", *args)

    def invite(name):
        return playing.run_json("ladder", "invite", "club", name)["token"]

    def done(season):
        matches = site.api("/matches?limit=100")["matches"]
        return [m for m in matches if m["state"] == "done" and m["season"] == season]

    def play_season(season):
        host("resume")
        wait_until(lambda: len(done(season)) >= 3 and site.api("/versions/5")["games"], 200)

    tokens = {name: invite(name) for name in ("ada", "bob", "cy")}
    settings = Path("club/ladder.toml")
    text = settings.read_text(encoding="utf-8").replace("# target = 500", "max_hands = 2")
    for key, value in {"games": 2, "move_time": 30.0, "at_once": 1, "rest_seconds": 1.0}.items():
        text = re.sub(rf"(?m)^{key} = \S+", f"{key} = {value}", text)
    if IS_SECOND:
        text = text.replace("max_mb = 2048", "max_mb = 1")
    settings.write_text(text, encoding="utf-8")
    host("pause")
    host("bench", "charlie", "--reason", "Too slow")
    with hosting.serving("club") as site:
        site.submit(tokens["ada"], "plain.py", "--name", "adabot")
        Path("plain.py").write_text(Path("plain.py").read_text().replace("[0]", "[-1]"))
        site.submit(tokens["ada"], "plain.py", "--name", "adabot")
        site.submit(tokens["bob"], "folder")
        site.submit(tokens["bob"], "broken.py", status=1)
        site.submit(tokens["bob"], "far", "--remote")
        store("secrets", {"tokens": tokens, "cookie": site.sign_in(tokens["ada"])})
        host("revoke", "cy")
        if IS_SECOND:
            enter_fading(site, tokens["bob"])
        play_season(1)
        if IS_SECOND:
            wait_until(lambda: site.api("/versions/10")["state"] == "benched", 600)
        host("final", "--top", 2)
        wait_until(lambda: playing.run_json("ladder", "final", "club")["finished"], 200)
        host("archive", "--name", "Autumn")
        play_season(2)
        host("pause")
        wait_until(lambda: not site.api("/queue")["running"])
        if IS_SECOND:
            fill(site, tokens["bob"])
        site.api("/challenges", tokens["ada"], {"bot": "adabot", "opponent": "boxed"}, 201)
    host("backup", "backup.zip")
    shutil.copyfile("backup.zip", STORED / "ladder-backup.zip")
    pack(Path("club"), STORED / "ladder-folder.zip")


def tour():
    seen = {"host": hosting.observe_host(hosting.unpack_folder("club", STORED))}
    with hosting.serving("club") as site:
        seen["api"] = hosting.observe_api(site, STORED)
        seen["openapi"] = hosting.observe_openapi(site)
        seen["pages"] = hosting.observe_pages(site, STORED)
        if IS_SECOND:
            seen["versions"] = hosting.observe_versions(site)
        else:
            seen["actions"] = hosting.observe_actions(site, "club")
    store("ladder", seen)


def names():
    from tests.release import surface

    store("commands", surface.observe_commands())
    store("signatures", surface.observe_signatures())
    if not IS_SECOND:
        store("surface", {name: observe() for name, observe in surface.PARTS.items()})


if __name__ == "__main__":
    assert "site-packages" in spades_sdk.__file__, "run this with the installed release"
    for step in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            pins.copy_inputs()
            {make.__name__: make for make in (records, tunings, ladder, tour, names)}[step]()
