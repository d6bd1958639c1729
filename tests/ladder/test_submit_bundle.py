"""What goes into an upload, and what must not."""

import tempfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from referee.errors import InputError, RefereeError
from referee.ladder.entries.source import files_in
from referee.submit.bundle import make_bundle, resolve_entry
from referee.submit.client import UploadLimits
from referee.submit.shells import assignment
from referee.submit.wheels import this_python
from tests.support import commit, git

TOKEN = "0123456789abcdef" * 3
TOML = 'name = "mine"\nrun = "python bot.py"\n'
LIMITS = UploadLimits(max_mb=1, max_unpacked_mb=2, max_files=20, python=this_python())


def write(files):
    for name, content in {"bot.toml": TOML, **files}.items():
        Path("mine", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", name).write_text(content)


def with_command(script):
    return {"bot.toml": TOML + 'bundle = "sh fetch.sh"', "fetch.sh": script}


def bundled(bot="mine"):
    work = Path(tempfile.mkdtemp(dir=Path.cwd()))
    with zipfile.ZipFile(make_bundle(resolve_entry(bot), work, LIMITS, TOKEN, print)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_script_goes_with_its_imports_and_nothing_else():
    write({"ace.py": "import lib.cards", "lib/cards.py": "", "diary.txt": ""})
    files = bundled("mine/ace.py")
    assert set(files) == {"ace.py", "lib/cards.py", "bot.toml"}
    assert tomllib.loads(files["bot.toml"]) == {"name": "ace", "run": ["python", "./ace.py"]}


def test_the_command_runs_in_a_copy_without_the_token(monkeypatch):
    monkeypatch.setenv("SPADES_LADDER_TOKEN", TOKEN)
    script = 'mkdir node_modules; echo "a$SPADES_LADDER_TOKEN" >node_modules/.x; ln -s fetch.sh y'
    write({**with_command(script), "target/old": "", ".git/config": ""})
    before = files_in(Path("mine"))
    files = bundled()
    assert set(files) == {"bot.toml", "fetch.sh", "node_modules/.x", "y"}
    assert (files["node_modules/.x"], files["y"]) == ("a\n", script)
    assert files_in(Path("mine")) == before


def test_the_copy_has_the_name_of_the_bots_folder():
    write(with_command("basename $(pwd -P) >where"))
    assert bundled()["where"] == "mine\n"


@pytest.mark.parametrize("place", ["repository", "no repository", "no git"])
def test_what_git_ignores_is_left_out_and_named_unless_included(place, monkeypatch, capsys):
    private = ["secrets.json", "key.pem", "far.env", "data/a.bin", "sub/:own", "sub/deep/x.json"]
    public = ["bot.py", "data/keep.txt", "model.npz", "nets/a.npz", "sub/mine.py"]
    write(dict.fromkeys(private + public, ""))
    write(
        {
            ".gitignore": "secrets.json\n*.pem\n*.env\n*.npz\ndata/**\n!data/keep.txt\n",
            "sub/.gitignore": "*\n!*/\n!*.py\n",
            "bot.toml": TOML + 'include = ["./model.npz", "nets/"]',
        }
    )
    if place != "no repository":
        git("init", "-q")
    if place == "no git":
        monkeypatch.setenv("PATH", "")
    assert set(bundled()) - {".gitignore", "bot.toml"} == set(public)
    said = capsys.readouterr().out
    assert all(name in said for name in private) and "include = " in said


def test_git_decides_so_a_committed_file_goes_and_an_outer_rule_counts():
    git("init", "-q")
    commit({"mine/model.npz": "", "elsewhere/data": ""})
    write({"notes.txt": "", "own.npz": ""})
    Path("mine/linked").symlink_to("../elsewhere")
    Path("elsewhere/private.npz").touch()
    Path(".gitignore").write_text("*.npz")
    Path(".git/info/exclude").write_text("notes.txt")
    assert set(bundled()) == {"bot.toml", "model.npz", "linked/data"}


def test_a_scripts_ignored_import_goes_only_if_included():
    write({"ace.py": "import keys", "keys.py": "", ".gitignore": "*.py"})
    assert set(bundled("mine/ace.py")) == {"ace.py", "bot.toml"}
    Path("mine/bot.toml").write_text('include = "keys.py"')
    assert "keys.py" in bundled("mine/ace.py")


@pytest.mark.parametrize("shell", ["sh", "cmd", "powershell"])
def test_a_key_or_a_remote_bots_token_stays_at_home_without_git(shell, capsys):
    write({"tls": "-----BEGIN EC PRIVATE KEY-----\n", "run.sh": "export SPADES_TOKEN=$1"})
    text = "\n".join(assignment(shell, f"SPADES_{key}", "a-B_" * 8) for key in ("ADDRESS", "TOKEN"))
    Path("mine/far.env").write_text(text, "utf-16" if shell == "powershell" else "utf-8")
    assert set(bundled()) == {"bot.toml", "run.sh"}
    assert "'far.env', 'tls'" in capsys.readouterr().out.replace(" and", ",")
    write({"bot.toml": TOML + 'include = ["tls"]'})
    assert "tls" in bundled()


def test_credentials_and_registry_settings_stay_at_home(capsys):
    whole = [".npmrc", "sub/.env", ".netrc", ".cargo/credentials.toml", ".mvn/settings.xml"]
    cargo = """
        build.rustflags = ["-C", "opt-level=3"]
        registries.work = { index = "PRIVATE", token = "PRIVATE" }
        http.proxy = "PRIVATE"
        source.mirror.registry = "PRIVATE"
        source.crates-io.replace-with = "vendored-sources"
        source.vendored-sources.directory = "vendor"
    """
    script = "set -e; mkdir node_modules; cp .npmrc node_modules/.package-lock.json"
    write(
        with_command(script)
        | dict.fromkeys(whole, "PRIVATE")
        | {
            ".cargo/config.toml": cargo,
            ".mvn/maven.config": "-s\nPRIVATE.xml\n--offline\n-Dmaven.repo.local=vendor/maven\n",
            ".mvn/jvm.config": "-Xmx1g -Dhttps.proxyPassword=PRIVATE",
            "package-lock.json": '{\n "resolved": "https://PRIVATE.invalid/a/-/a.tgz",\n "a": 1\n}',
        }
    )
    files = bundled()
    assert "PRIVATE" not in "".join(files.values())
    assert ".npmrc" in capsys.readouterr().out
    config = tomllib.loads(files[".cargo/config.toml"])
    assert config["build"] == {"rustflags": ["-C", "opt-level=3"]}
    assert set(config["source"]) == {"crates-io", "vendored-sources"}
    assert files[".mvn/maven.config"] == "--offline\n-Dmaven.repo.local=vendor/maven\n"
    assert files[".mvn/jvm.config"] == "-Xmx1g\n"


@pytest.mark.parametrize(
    ("files", "sentence"),
    [
        ({"send.sh": f"referee submit . --token {TOKEN}"}, "'send.sh' holds your ladder token"),
        ({"Cargo.toml": 'git = "https://me:pw@git.invalid/x"'}, "address with a password"),
        ({f"data/{n}": "" for n in range(20)}, "20 files, and its largest part is 'data'"),
        ({"bot.py": "", ".gitignore": "*.py"}, r'needs .bot.py.*include = \["bot.py"\]'),
        ({"bot.toml": TOML + "include = 3"}, "include.*a list of at most"),
        ({"model": "0" * 2**21}, "2 MB unpacked, and its largest part is 'model'"),
        (with_command("head -c 1500000 /dev/urandom >noise"), "1 MB zipped"),
        (with_command("ln -s .. up"), "made the link 'up'"),
        (with_command("echo no network; exit 3"), "with status 3; its output ended:\nno network"),
        ({"bot.toml": TOML + 'bundle = "no-such-tool"'}, "install it, or change bundle"),
        ({"bot.toml": TOML + 'build = "sh ../make.sh"'}, "outside the bot's folder"),
    ],
)
def test_a_bundle_that_cannot_be_sent_says_why(files, sentence):
    write(files)
    with pytest.raises(RefereeError, match=sentence):
        bundled()


@pytest.mark.parametrize("bot", ["mason", "manual", "sh -c true"])
def test_only_files_and_folders_are_submitted(bot):
    with pytest.raises(InputError, match="cannot be submitted"):
        resolve_entry(bot)
