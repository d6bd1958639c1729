"""Write `stored/`. Only the release's own Python may run this; see README.md."""

import contextlib
import gzip
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

# Last, so that the installed release is found before this checkout.
sys.path.append(str(Path(__file__).resolve().parents[2]))

import spades_sdk
from tests.release import hosting, playing
from tests.release.pins import STORED, copy_inputs
from tests.support import referee, wait_until


def store(name, value):
    """One line for each top-level key."""
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items())
    (STORED / f"{name}.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def pack(folder, target, prefix=""):
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, prefix + path.relative_to(folder).as_posix())


def records():
    pack(Path(spades_sdk.__file__).parent, STORED / "inputs" / "sdk.zip", "spades_sdk/")
    (STORED / "records").mkdir(exist_ok=True)
    store("runs", {name: playing.observe_run(name) for name in playing.RUNS})
    lines = Path("duplicate.jsonl").read_bytes().splitlines(keepends=True)
    Path("cut.jsonl").write_bytes(b"".join(lines[:6]) + lines[6][:200])
    for name in (*playing.RUNS, "cut"):
        # A header's commands name the scratch folder. They are never run.
        record = Path(f"{name}.jsonl").read_bytes().replace(bytes(Path.cwd()) + b"/", b"")
        packed = gzip.compress(record, mtime=0)
        (STORED / "records" / f"{name}.jsonl.gz").write_bytes(packed)
    stats = {name: playing.run_json("stats", f"{name}.jsonl") for name in playing.RUNS}
    store("stats", {name: playing.figures(summary) for name, summary in stats.items()})
    store("tools", {name: observe() for name, observe in playing.TOOLS.items()})


def ladder():
    def host(command, *args):
        referee("ladder", command, "club", *args)

    def invite(name):
        return playing.run_json("ladder", "invite", "club", name)["token"]

    def done(season):
        matches = site.api("/matches")["matches"]
        return [m for m in matches if m["state"] == "done" and m["season"] == season]

    def play_season(season):
        host("resume")
        wait_until(lambda: len(done(season)) >= 3 and site.api("/versions/5")["games"], 200)

    tokens = {name: invite(name) for name in ("ada", "bob", "cy")}
    settings = Path("club/ladder.toml")
    text = settings.read_text(encoding="utf-8").replace("# target = 500", "max_hands = 2")
    for key, value in {"games": 2, "move_time": 30.0, "at_once": 1, "rest_seconds": 1.0}.items():
        text = re.sub(rf"(?m)^{key} = \S+", f"{key} = {value}", text)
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
        play_season(1)
        host("final", "--top", 2)
        wait_until(lambda: playing.run_json("ladder", "final", "club")["finished"], 200)
        host("archive", "--name", "Autumn")
        play_season(2)
        host("pause")
        wait_until(lambda: not site.api("/queue")["running"])
        site.api("/challenges", tokens["ada"], {"bot": "adabot", "opponent": "boxed"}, 201)
    host("backup", "backup.zip")
    shutil.copyfile("backup.zip", STORED / "ladder-backup.zip")
    pack(Path("club"), STORED / "ladder-folder.zip")


def tour():
    seen = {"host": hosting.observe_host(hosting.unpack_folder("club"))}
    with hosting.serving("club") as site:
        seen["api"] = hosting.observe_api(site)
        seen["openapi"] = hosting.observe_openapi(site)
        seen["pages"] = hosting.observe_pages(site)
        seen["actions"] = hosting.observe_actions(site, "club")
    store("ladder", seen)


def names():
    from tests.release import surface

    store("commands", surface.observe_commands())
    store("signatures", surface.observe_signatures())
    store("surface", {name: observe() for name, observe in surface.PARTS.items()})


if __name__ == "__main__":
    assert "site-packages" in spades_sdk.__file__, "run this with the installed release"
    for step in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            copy_inputs()
            {"records": records, "ladder": ladder, "tour": tour, "names": names}[step]()
