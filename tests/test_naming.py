import os
import pickle
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.bots import sources
from referee.bots.naming import resolve_bots, resolve_lineup
from referee.bots.spec import BUILT_INS
from referee.errors import InputError

MANIFEST = 'name = "mine"\nrun = "python bot.py"\n'
PYTHON = shlex.quote(sys.executable)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def bot(text, *options):
    return resolve_bots([text], options)[0]


def names(specs):
    return [spec.name for spec in specs]


def refusal(texts, options=()):
    with pytest.raises(InputError) as caught:
        resolve_bots(texts, options)
    assert str(caught.value).isprintable()
    return str(caught.value)


@pytest.mark.parametrize("name", BUILT_INS)
def test_a_built_in_runs_on_the_referees_python(name):
    spec = bot(name)
    assert spec.command == ("{python}", "-P", "-m", f"spades_bots.{name}")
    assert spec.argv()[0] == sys.executable
    own = [file for file in spec.files if file != "spades_bots/__init__.py"]
    assert any(file.startswith(f"spades_bots/{name}") for file in own)
    assert all((spec.root / file).is_file() for file in own)
    assert {pickle.loads(pickle.dumps(spec))} == {spec}


def test_a_built_in_is_not_changed_by_its_neighbours():
    assert bot("random").files == ("spades_bots/__init__.py", "spades_bots/random.py")


def test_a_file_brings_the_modules_it_imports():
    write(
        {
            "é b/my bot.py": "import json, helper\ndef f():\n    from pack import deep\n",
            "é b/helper.py": "import helper, broken",
            "é b/broken.py": "def (",
            "é b/pack/__init__.py": "",
            "é b/pack/deep.py": "from .deeper import x",
            "é b/pack/deeper.py": "x = 1",
            "é b/pack/unused.py": "",
            "é b/other.py": "",
        }
    )
    spec = bot("é b/my bot.py")
    assert (spec.name, spec.cwd) == ("my bot", None)
    assert spec.argv() == [sys.executable, str(Path("é b/my bot.py").resolve())]
    assert spec.files == (
        *("broken.py", "helper.py", "my bot.py"),
        *("pack/__init__.py", "pack/deep.py", "pack/deeper.py"),
    )
    write({"é b/other.py": "changed"})
    assert bot("é b/my bot.py").hash == spec.hash
    write({"é b/pack/deeper.py": "x = 2"})
    assert bot("é b/my bot.py").hash != spec.hash


@pytest.mark.parametrize("form", ["{}", "{}/bot.toml", "{}/bot.py", PYTHON + " {}/bot.py -x"])
def test_the_hash_follows_the_contents_and_not_the_place(form):
    write({"a/bot.toml": MANIFEST, "a/bot.py": "import helper", "a/helper.py": ""})
    shutil.copytree("a", "deep/b")
    assert bot(form.format("a")).hash == bot(form.format("deep/b")).hash
    write({"a/helper.py": "changed"})
    assert bot(form.format("a")).hash != bot(form.format("deep/b")).hash


def test_a_folder_runs_in_place_with_its_options():
    options = '[options]\ndepth = 3\nrisk = 0.5\nbold = true\nStyle = "calm"\n'
    write({"b/bot.toml": MANIFEST + options, "b/bot.py": "print('ran')"})
    spec = bot("b", "mine.depth=4")
    assert spec.options == {"depth": "4", "risk": "0.5", "bold": "true", "Style": "calm"}
    assert subprocess.check_output(spec.argv(), cwd=spec.cwd) == b"ran\n"


def test_a_folders_sources_leave_out_what_is_not_the_bot():
    kept = ["bot.py", "bot.toml", "src/data/x", "src/records/x", "src/target/x"]
    left = [".git/x", ".venv/x", "src/__pycache__/x", "node_modules/x", "target/x", "records/x"]
    left += [".referee/x", "run.log", ".mypy_cache/x", "data/x", "src/a.tmp", "env/pyvenv.cfg"]
    write({f"b/{name}": "" for name in kept + left})
    write({"b/bot.toml": MANIFEST + 'ignore = ["/data/", "*.tmp", "*.toml"]'})
    os.mkfifo("b/pipe")
    Path("b/src/circle").symlink_to("..")
    Path("b/dangling").symlink_to("nowhere")
    assert bot("b").files == tuple(kept)


@pytest.mark.parametrize("package", ["records", "target"])
def test_a_package_is_a_source_whatever_its_name(package):
    write({"b/bot.toml": MANIFEST, f"b/{package}/__init__.py": "", f"b/{package}/table.bin": ""})
    write({"b/records/m.jsonl": "", "b/records/m.logs/mine.log": ""})
    assert bot("b").files == ("bot.toml", f"{package}/__init__.py", f"{package}/table.bin")


@pytest.mark.parametrize(
    "patterns",
    [["data/*.npy"], ["*.npy", "!x.npy"], ["keep/"], ["data/**/x.npy"], ["data/*", "!data/keep"]],
)
def test_ignore_means_what_it_means_in_git(patterns):
    write({f"b/{name}": "" for name in ("keep", "x.npy", "data/y.npy", "data/keep/x.npy")})
    write({"b/bot.toml": f"{MANIFEST}ignore = {patterns}"})
    subprocess.run(["git", "init", "-q", "b"], check=True)
    command = ["git", "-C", "b", "ls-files", "--others", *(f"--exclude={p}" for p in patterns)]
    assert list(bot("b").files) == subprocess.check_output(command, text=True).split()


def test_a_bad_ignore_pattern_is_refused():
    write({"b/bot.toml": MANIFEST + "ignore = ['[z-a]', 'a\\']"})
    assert "has a bad pattern" in refusal(["b"])


def test_too_many_or_too_large_sources_are_refused(monkeypatch):
    write({"b/bot.toml": MANIFEST, "b/huge": ""})
    os.truncate("b/huge", sources.MAX_SOURCE_BYTES)
    assert "1,024 MiB" in refusal(["b"])
    write({"b/huge": "", "b/third": ""})
    monkeypatch.setattr(sources, "MAX_SOURCE_FILES", 2)
    assert "limit of 2 source files" in refusal(["b"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_reads_however_it_was_saved(encoding):
    Path("bot.toml").write_bytes(
        '\r\nName = "Zoë"\r\nRUN = ["python3", "a b"]\r\n'.encode(encoding)
    )
    assert (bot(".").name, bot(".").command) == ("Zoë", ("{python}", "a b"))


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (MANIFEST + 'biuld = "make"', "unknown key 'biuld'; did you mean build?"),
        ('run = "x"', "name is missing"),
        ('name = "x"', "run is missing"),
        ('name = 3\nrun = "x"', "name must be a string"),
        ('name = " "\nrun = "x"', "name is empty"),
        ('name = "a\\u001b"\nrun = "x"', "unprintable"),
        ('name = "x"\nrun = ["x", 1]', "run must be a string or a list of strings"),
        ('name = "x"\nrun = []', "run is empty"),
        ('name = "x"\nrun = "a\\u0000"', "NUL"),
        (MANIFEST + 'build = "cc \'x"', "build has an unbalanced quote"),
        (MANIFEST + 'build = "npm ci && npm run build"', "without a shell, so &&"),
        (MANIFEST + "options = 3", "options must be a table"),
        (MANIFEST + "[options]\nk = [1]", "'k' must be a string, a number"),
        (MANIFEST + f'[options]\nk = "{"x" * 4097}"', "longer than 4,096"),
        (MANIFEST + "[options]\n" + "".join(f"k{n}=1\n" for n in range(101)), "at most 100"),
        (MANIFEST + "ignore = [1]", "ignore must be a list"),
        ("name = mine", "not valid TOML"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_bad_manifest_is_refused_in_one_line(manifest, message):
    write({"b/bot.toml": manifest})
    assert refusal(["b"]).startswith("b/bot.toml")
    assert message in refusal(["b"])


def test_a_command_is_split_and_named():
    write({"my bot.sh": "", "weights": "1", "native": ""})
    Path("native").chmod(0o755)
    text = "sh 'my bot.sh' --weights=weights '&&' $HOME"
    spec = bot(text)
    assert spec.argv() == ["sh", "my bot.sh", "--weights=weights", "&&", "$HOME"]
    assert (spec.name, spec.cwd, spec.files) == ("my bot", None, ("my bot.sh", "weights"))
    assert bot(text + " more").hash != spec.hash
    assert bot("sh -c true").name == "sh"
    assert bot("./native weights").name == "native"
    assert bot("native").argv() == [str(Path("native").absolute())]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Zoë v1.2=random", "Zoë v1.2"),
        ("my\N{NO-BREAK SPACE}bot=random", "my bot"),
        ("depth=3.py", "depth=3"),
        ("x=depth=3.py", "x"),
        ("sh bot.py depth=3", "bot"),
        ("bot.py --depth=3", "bot"),
        ("deep=sh bot.py --depth=3", "deep"),
        ("home=~/bot.py", "home"),
    ],
)
def test_only_a_name_is_read_as_a_name(text, name, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    write({"depth=3.py": "", "bot.py": ""})
    assert bot(text).name == name


def test_names_are_unique_and_given_ones_are_kept():
    assert names(resolve_bots(["random"] * 3)) == ["random", "random-2", "random-3"]
    assert names(resolve_bots(["random", "random=sh"])) == ["random-2", "random"]
    assert "two bots are named 'a'" in refusal(["a=random", "a=random"])
    write({"x" * 80 + ".py": ""})
    assert names(resolve_bots(["x" * 80 + ".py"] * 2)) == ["x" * 64, "x" * 62 + "-2"]


def test_options_reach_the_bot_they_name():
    specs = resolve_bots(["v1=random", "v1.2=random"], ["v1.2.k=a=b.c", "v1.x.y=", "v1.x.y=2"])
    assert [spec.options for spec in specs] == [{"x.y": "2"}, {"k": "a=b.c"}]
    assert "did you mean random?" in refusal(["random"], ["randm.k=1"])
    for option in ("k=1", "random.k", "random.=1"):
        assert "NAME.KEY=VALUE" in refusal(["random"], [option])


def test_lineups():
    assert names(resolve_lineup(["random", "random"])) == ["random", "random-2"] * 2
    assert names(resolve_lineup(["a=sh", "random", "a=sh", "sh"])) == ["a", "random", "a", "sh"]
    for count in (0, 1, 3, 5):
        with pytest.raises(InputError, match=f"got {count} bot"):
            resolve_lineup(["random"] * count)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("masn", "did you mean mason?"),
        ("RANDOM", "did you mean random?"),
        ("mybto.py", "did you mean 'mybot.py'?"),
        ("sh gone.py", "no file or folder 'gone.py'"),
        ("empty", "has no bot.toml"),
        ("no-such-program --depth=3", "no program 'no-such-program'"),
        ("sh 'bot", "unbalanced quote"),
        ("empty/notes.txt", "chmod +x"),
        ("", "a bot is missing"),
        ("a=", "a bot is missing"),
        ("=random", "name is empty"),
        ("x" * 65 + "=random", "at most 64"),
        pytest.param("x" * 9000, "8,192", id="long"),
    ],
)
def test_a_bot_that_cannot_be_found_gets_a_helpful_error(text, message):
    write({"mybot.py": "", "empty/notes.txt": ""})
    assert message in refusal([text])


WORDS = ["random", "sh", "a", "é", " ", "=", ".", "'", '"', "\\", "\n", "\x1b", ".py", "x" * 300]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=5).map("".join)


@given(st.lists(TEXTS, min_size=1, max_size=3), st.lists(TEXTS, max_size=1))
def test_any_text_gives_well_named_bots_or_one_clean_line(texts, options):
    try:
        found = names(resolve_bots(texts, options))
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert len(set(found)) == len(texts)
        assert all(name.isprintable() and 0 < len(name) <= 64 for name in found)
