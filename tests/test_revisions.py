import hashlib
import json
import os
import re
import shlex
from pathlib import Path

import pytest

import referee as api
from referee.bots import checkouts
from referee.bots.cache import cache_folder
from referee.bots.naming import resolve_bots
from referee.bots.warnings import warnings_about
from referee.errors import InputError
from referee.matches.run import Match
from referee.matches.settings import Settings
from referee.reports.commands import ask_commands, pinned_bots
from referee.seats.listener import Listener
from referee.submit.bundle import resolve_entry
from tests.support import bids_of, build, commit, git, read_record, run_inside, write_bot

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
    run = Match(bots, Settings.read(keywords), Listener())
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
def test_a_revision_is_built_from_its_own_commit_and_resumed_after_head_moves():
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
    assert json.loads(run_inside(*asked).stdout)["answer"]["choice"] == 2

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


def played(*bots, **keywords):
    """The bids of each bot in a short match."""
    result = api.match(*bots, out="../played.jsonl", **TINY, **keywords)
    bids = [bids_of(bot["name"], result.record) for bot in read_record(result.record)[0]["bots"]]
    Path(result.record).unlink()
    return bids


def bidding(path, expression, top=""):
    Path(path).parent.mkdir(exist_ok=True)
    write_bot(path, f"def bid(self, view): return {expression}", top)


@pytest.mark.parametrize(
    "path", ["'weights.json'", "Path(__file__).with_name('weights.json')", "'weig' + 'hts.json'"]
)
@pytest.mark.slow
def test_a_revision_plays_the_weights_of_its_commit(path):
    bidding("bot.py", f"int(open({path}).read())")
    commit({"weights.json": "7"})
    Path("weights.json").write_text("3")
    assert played("bot.py", "bot.py@HEAD") == [{3}, {7}]


@pytest.mark.slow
def test_a_revision_gets_todays_data_only_by_a_full_path_in_an_option():
    weights = Path("weights.json").resolve()
    bidding("bot.py", f"int(open(view.options.get('w', {str(weights)!r})).read())")
    commit({"weights.json": "7"})
    weights.write_text("3")
    assert played("bot.py", "bot.py@HEAD", options={"bot@HEAD": {"w": str(weights)}}) == [{3}, {3}]
    with pytest.raises(InputError, match=r"loaded today's '.*weights\.json', which is not"):
        played("bot.py", "bot.py@HEAD")


@pytest.mark.parametrize("way", ["PYTHONPATH", "absolute link", "relative link"])
@pytest.mark.slow
def test_a_revision_imports_the_modules_of_its_commit(way, monkeypatch):
    bidding("bot/bot.py", "brain.BID", "import brain")
    brain = Path("src/brain").absolute()
    if way == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", str(brain.parent))
    else:
        Path("bot/brain").symlink_to(brain if way == "absolute link" else "../src/brain")
    commit({"bot/bot.toml": manifest(), "src/brain/__init__.py": "BID = 7"})
    (brain / "__init__.py").write_text("BID = 3")
    assert played("bot", "bot@HEAD") == [{3}, {7}]


def test_a_link_that_leaves_the_repository_is_named():
    Path("../brain.py").write_text("")
    Path("brain.py").symlink_to("../brain.py")
    commit({"bot.toml": manifest(), "bot.py": "import brain"})
    for bot in (".@HEAD", "bot.py@HEAD"):
        with pytest.raises(InputError, match=r"'brain\.py' is a link that leaves the repository"):
            resolve(bot)


@pytest.mark.slow
def test_what_a_revision_writes_changes_neither_its_commit_nor_todays_files():
    bidding("bot.py", "3", "open('seen.txt', 'a').write('x')")
    commit({"bot.toml": manifest(), "seen.txt": ""})
    played(".@HEAD", "random")
    assert (resolve(".@HEAD").cwd / "seen.txt").read_text() == Path("seen.txt").read_text() == ""
    assert "x" in next(cache_folder("written").glob("*/seen.txt")).read_text()


def test_a_revisions_build_may_ask_git_for_its_version():
    first = commit({"bot.toml": manifest("build = 'sh b.sh'"), "b.sh": "git describe --tags > v"})
    git("tag", "v1")
    commit({})
    assert (build(resolve(f".@{first}")).cwd / "v").read_text() == "v1\n"


def test_a_moved_folder_is_found_with_its_submodule():
    git("init", "-q", "../lib")
    commit({"core.py": "old"}, "../lib")
    git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../lib", "a/lib")
    commit({"a/bot.toml": manifest()})
    git("mv", "a", "b")
    commit({})
    with pytest.raises(InputError, match="another name then, so give 'a@HEAD~1'"):
        resolve("b@HEAD~1")
    assert (resolve("a@HEAD~1").cwd / "lib/core.py").read_text() == "old"


def test_a_partial_clone_is_told_how_to_fetch_the_commit(monkeypatch):
    commit({"a.py": "old"})
    commit({"a.py": "new"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", Path.cwd().as_uri(), "../partial")
    monkeypatch.chdir("../partial")
    with pytest.raises(InputError, match="fetch them with git") as caught:
        resolve("a.py@HEAD~1")
    git(*shlex.split(str(caught.value).partition(" with git ")[2]))
    assert (resolve("a.py@HEAD~1").home / "a.py").read_text() == "old"


def test_somebody_elses_repository_gets_gits_remedy(monkeypatch):
    commit({"a.py": ""})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(InputError, match=r"git config --global --add safe\.directory"):
        resolve("a.py@HEAD")


def test_the_cache_is_bounded_but_spares_what_is_in_use(monkeypatch):
    monkeypatch.setattr(checkouts, "MAX_CHECKOUTS", 2)
    commits = [commit({"a.py": str(number)}) for number in range(4)]
    playing = resolve(f"a.py@{commits[0]}")
    for each in commits[1:]:
        resolve(f"a.py@{each}")
    kept = {entry.name[:40] for entry in cache_folder("revisions").glob("*-*")}
    assert kept == {playing.revision.commit, *commits[2:]}


@pytest.mark.parametrize("storage", ["lfs", "../../large"])
def test_large_files_and_submodules_come_from_the_clone_or_are_named(storage):
    if storage != "lfs":
        git("config", "lfs.storage", storage)
    oid = hashlib.sha256(b"weights").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 7\n"
    git("init", "-q", "lib")
    commit({"core.py": "old"}, "lib")
    commit({"bot.toml": manifest(), "model": pointer})
    commit({"core.py": "new"}, "lib")
    with pytest.raises(InputError, match=r"'model' is a Git LFS file.*git lfs fetch"):
        resolve(".@HEAD")
    stored = Path(".git", storage, "objects", oid[:2], oid[2:4], oid)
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
    assert not list(warnings_about(resolve_bots([".", ".@HEAD"], ["t.king=2", "t.depth=3"])))


def test_a_released_record_of_a_stdio_bot_resumes_once_its_data_is_ignored():
    stdio = 'protocol = "stdio"\n'
    commit({"bot.toml": manifest(stdio), "bot.py": "", "seen.txt": ""})
    header = opened([".", "random"]).header.to_json()
    header["bots"][0]["files"]["bot.toml"] = "99d8c593902e0f3d"  # As 0.2.0 wrote it.
    Path("../m").write_text(json.dumps(header) + "\n")
    Path("bot.toml").write_text(manifest(stdio + 'ignore = ["seen.txt"]'))
    assert "'seen.txt' may have changed" in opened([".", "random"], resume="../m").warnings[0]
    Path("bot.toml").write_text(manifest(stdio + 'ids = true\nignore = ["seen.txt"]'))
    with pytest.raises(InputError, match=r"in 'bot.toml'"):
        opened([".", "random"], resume="../m")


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
