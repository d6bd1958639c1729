import hashlib
import json
import re
import shlex
from pathlib import Path

import pytest

import referee as api
from referee.bots import checkouts
from referee.bots.doubts import doubts_about
from referee.bots.naming import resolve_bots
from referee.errors import InputError
from referee.matches.recording import Observer
from referee.matches.run import Match
from referee.matches.settings import Settings
from referee.reports.commands import ask_commands, pinned_bots
from referee.submit.bundle import resolve_entry
from tests.support import commit, git, read_record, run_inside, write_bot

TINY = {"games": 2, "target": 1, "shared_process": True, "concurrency": 1, "no_clock": True}
BUILD = 'build = "cp ../common/core.py built.py"\n'


def manifest(extra=""):
    return f'name = "t"\nrun = "python bot.py"\n{extra}'


def resolve(text):
    return resolve_bots([text])[0]


def everything():
    return {file: file.stat().st_mtime_ns for file in Path().rglob("*")}


def opened(bots, **keywords):
    """A match that has checked its input and opened its record."""
    run = Match(bots, Settings.read(keywords), Observer())
    run.recording.__exit__(None, None, None)
    return run


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch, in_scratch_folder):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    git("init", "-qb", "main", "repo")
    monkeypatch.chdir("repo")


@pytest.mark.parametrize("revision", ["HEAD~1", "main@{1}", "@~", "old/one"])
def test_a_deleted_file_comes_back_with_its_modules_and_nothing_is_touched(revision):
    first = commit({"a@b/mine.py": "import core", "a@b/core.py": "old"})
    was = resolve("a@b/mine.py")
    git("tag", "old/one")
    Path("a@b/mine.py").unlink()
    commit({"a@b/core.py": "new"})
    before = everything()
    bot = resolve(f"a@b/mine.py@{revision}")
    assert (bot.hash, bot.revision.commit) == (was.hash, first)
    assert bot.name == "mine@" + revision.replace("/", "-")
    assert everything() == before


def test_paths_and_commands_keep_their_at_signs():
    commit({"a.py": "", "a.py@HEAD/bot.toml": manifest()})
    assert resolve("a.py@HEAD").name == "t"
    assert resolve("sh a.py@HEAD").command == ("sh", "a.py@HEAD")
    assert resolve("a.py --as me@home").command[-1] == "me@home"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a.py@nope", "has no revision 'nope'"),
        ("a.py@", "has no revision ''"),
        ("a.py@--all", "has no revision '--all'"),
        ("b.py@HEAD", "has no 'b.py'"),
        (".@HEAD", "has no 'bot.toml'"),
        ("../b.py@HEAD", "is not in a git repository"),
        ("mason@HEAD", "is built in"),
        ("no-such-program me@home", "there is no program"),
    ],
)
def test_a_bad_revision_is_one_clear_line(text, problem):
    commit({"a.py": ""})
    with pytest.raises(InputError, match=problem) as caught:
        resolve(text)
    assert "\n" not in str(caught.value)


@pytest.mark.slow
def test_a_revision_is_built_once_from_its_own_commit_and_resumed_after_head_moves():
    Path("t").mkdir()
    write_bot("t/bot.py", "def bid(self, view): return built.BID", "import built")
    first = commit({"t/bot.toml": manifest(BUILD), "common/core.py": "BID = 2"})
    Path("common/core.py").write_text("BID = 4")
    api.match("t", "t@HEAD", out="../m", options={"t@HEAD": {"x": 1}}, **TINY)
    header, games = read_record("../m")
    assert [bot.get("commit") for bot in header["bots"]] == [None, first]
    assert header["bots"][1]["options"] == {"x": "1"}
    assert [Path(resolve(x).cwd, "built.py").read_text() for x in ("t", "t@HEAD")] == [
        "BID = 4",
        "BID = 2",
    ]
    asked = ("ask", "t@HEAD", "../m", "--hand", 0, "--decision", 0, "--json")
    kept = run_inside(*asked)
    assert json.loads(kept.stdout)["answer"]["choice"] == 2
    assert re.search("Kept the build of t@HEAD.*--rebuild", kept.stderr)
    assert "Building t@HEAD" in run_inside(*asked, "--rebuild").stderr

    pasted = pinned_bots(["t", "t@HEAD"], opened(["t", "t@HEAD"], resume="../m").header)
    commit({})
    assert opened(pasted, resume="../m").recording.games == len(games) == 2
    with pytest.raises(InputError, match=f"t@HEAD=PATH@{first}"):
        opened(["t", "t@HEAD"], resume="../m")


def test_pasted_ask_commands_hold_the_commit_and_an_upload_has_the_plain_name():
    first = commit({"a.py": ""})
    typed = ["a.py@HEAD", "new=a.py@main", "mason"]
    command = ask_commands(typed, resolve_bots(typed), Path("m"))
    assert f"a@HEAD=a.py@{first}" in shlex.split(command("a@HEAD", 0, 0, 0))
    assert f"new=a.py@{first}" in shlex.split(command("new", 0, 0, 0))
    assert resolve_entry("a.py@HEAD").name == "a"


def test_a_checkout_that_its_bot_wrote_to_is_not_used_again():
    commit({"bot.toml": manifest(), "seen.txt": ""})
    playing = resolve(".@HEAD")
    (playing.cwd / "seen.txt").write_text("a hand")
    fresh = resolve(".@HEAD")
    assert (fresh.hash, (fresh.cwd / "seen.txt").read_text()) == (playing.hash, "")
    assert (playing.cwd / "seen.txt").read_text() == "a hand"


def test_the_cache_is_bounded_but_spares_what_is_in_use(monkeypatch):
    monkeypatch.setattr(checkouts, "MAX_CHECKOUTS", 2)
    commits = [commit({"a.py": str(number)}) for number in range(4)]
    playing = resolve(f"a.py@{commits[0]}")
    for each in commits[1:]:
        resolve(f"a.py@{each}")
    kept = {entry.name[:40] for entry in checkouts.cache_folder().glob("*-*")}
    assert kept == {playing.revision.commit, *commits[2:]}


def test_large_files_and_submodules_come_from_the_clone_or_are_named():
    oid = hashlib.sha256(b"weights").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 7\n"
    git("init", "-q", "lib")
    commit({"core.py": "old"}, "lib")
    commit({"bot.toml": manifest(), "model": pointer})
    commit({"core.py": "new"}, "lib")
    with pytest.raises(InputError, match=r"'model' is a Git LFS file.*git lfs fetch"):
        resolve(".@HEAD")
    stored = Path(".git/lfs/objects", oid[:2], oid[2:4], oid)
    stored.parent.mkdir(parents=True)
    stored.write_text("weights")
    bot = resolve(".@HEAD")
    assert [(bot.cwd / name).read_text() for name in ("model", "lib/core.py")] == ["weights", "old"]
    commit({})
    Path("lib").rename("../lib")
    with pytest.raises(InputError, match="'lib' is a submodule"):
        resolve(".@HEAD")


def test_ignored_files_are_named_but_not_litter():
    litter = {"target/x": "", "__pycache__/x": "", "w.npy": "", "other.npy": ""}
    ignore = "*.npy\ntarget/\n__pycache__/"
    commit({"bot.toml": manifest(), "bot.py": "load('w.npy')", ".gitignore": ignore, **litter})
    assert "git ignores 'other.npy', 'w.npy', so" in resolve(".@HEAD").warnings[0]
    assert "git ignores 'w.npy', so" in resolve("bot.py@HEAD").warnings[0]


def test_identical_bots_and_misspelt_options_get_a_warning():
    commit({"bot.toml": manifest("[options]\nking = 1")})
    (same,) = opened([".", ".@HEAD"]).warnings
    assert "t and t@HEAD have identical sources" in same
    (typo,) = opened([".", ".@HEAD"], options=["t.kign=0.1"]).warnings
    assert typo == "t: its bot.toml declares no option 'kign'; did you mean 'king'?"
    assert not list(doubts_about(resolve_bots([".", ".@HEAD"], ["t.king=2", "t.depth=3"])))


def test_the_advice_to_ignore_a_data_file_lets_the_record_resume():
    write_bot("bot.py", top="open('seen[1].txt', 'a').write('x'); open('new.txt', 'w')")
    commit({"bot.toml": manifest(), "seen[1].txt": ""})
    api.match(".", "random", out="../m", **TINY)
    with pytest.raises(InputError, match=r"in 'new.txt', 'seen\[1\].txt'") as caught:
        opened([".", "random"], resume="../m")
    advice = re.search(r"add (ignore = .*\]) at the top", str(caught.value))[1]
    Path("bot.toml").write_text(manifest(advice))
    assert "'seen[1].txt' may have changed" in opened([".", "random"], resume="../m").warnings[0]

    Path("bot.toml").write_text(manifest(advice + "\n[options]\nx = 1"))
    Path("bot.py").write_text("")
    with pytest.raises(InputError, match=r"in 'bot.py', 'bot.toml'; restore it"):
        opened([".", "random"], resume="../m")
    header, _ = read_record("../m")
    del header["bots"][0]["files"]
    Path("../old").write_text(json.dumps(header) + "\n")
    with pytest.raises(InputError, match="was begun; restore it, or start a new record"):
        opened([".", "random"], resume="../old")
