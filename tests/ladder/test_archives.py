"""Zips as people make them, and as they must not be."""

import io
import stat
import struct
import subprocess
import tempfile
import unicodedata
import warnings
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.bots.manifest import read_manifest, script_manifest
from referee.errors import InputError, TooLargeError
from referee.ladder.entries.source import files_in, prepare_source
from referee.ladder.settings import UploadSettings

LIMITS = UploadSettings(
    max_mb=4,
    max_unpacked_mb=1,
    max_files=20,
    per_hour=1,
    bots_per_owner=1,
    challenges_per_hour=1,
    reviews_per_hour=1,
)
TOML = 'name = "mine"\nrun = "python bot.py"\n'


def zipped(*entries, method=zipfile.ZIP_DEFLATED):
    """Each entry is a name, its content and, unless the zip is from Windows, its mode."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content, *mode in entries:
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3 if mode else 0
            entry.external_attr = mode[0] << 16 if mode else 0x20
            archive.writestr(entry, content, method)
    return buffer.getvalue()


def prepare(data, filename="bot.zip"):
    work = Path(tempfile.mkdtemp(dir=Path.cwd()))
    (work / "upload").write_bytes(data)
    try:
        prepare_source(work / "upload", filename, work / "deep/source", LIMITS)
    except InputError as error:
        assert work.name not in str(error)
        raise
    finally:
        assert all(name.startswith(("upload", "deep/source/")) for name in files_in(work))
    return work / "deep/source"


def with_index_field(data, offset, layout, value):
    patched = bytearray(data)
    struct.pack_into(layout, patched, data.index(b"PK\1\2") + offset, value)
    return bytes(patched)


def test_a_zip_from_windows_runs():
    manifest = '\ufeffname = "mine"\r\nrun = "./run"\r\nbuild = "sh tools/make.sh"\r\n'
    data = zipped(
        ("My Bot\\", ""),
        ("My Bot\\Bot.toml", manifest),
        ("My Bot\\run", "\ufeff#!/bin/sh\r\ncat café.txt\r\n"),
        ("My Bot\\tools\\make.sh", "set -e\r\ntrue\r\n"),
        ("My Bot\\cafX.txt", "a\r\nb"),
        ("My Bot\\Thumbs.db", ""),
    )
    source = prepare(data.replace(b"cafX", "café".encode("cp437")))
    assert files_in(source) == ("bot.toml", "café.txt", "run", "tools/make.sh")
    manifest = read_manifest(source / "bot.toml")
    subprocess.run(manifest.build, cwd=source, check=True)
    assert subprocess.check_output(manifest.run, cwd=source) == b"a\r\nb"


def test_a_zip_from_macos_loses_its_clutter_and_its_decomposed_names():
    data = zipped(
        ("mine/bot.toml", TOML, 0o100644),
        ("mine/cafXXX.py", "", 0o104777),
        ("mine/Icon\r", "", 0o100644),
        ("mine/.referee/build.json", "{}", 0o100644),
        (".DS_Store", "", 0o100644),
        ("__MACOSX/mine/._bot.toml", "", 0o100644),
    )
    source = prepare(data.replace(b"cafXXX", unicodedata.normalize("NFD", "café").encode()))
    assert files_in(source) == ("bot.toml", "café.py")
    assert stat.S_IMODE((source / "café.py").stat().st_mode) == 0o755


@pytest.mark.parametrize(
    ("data", "filename", "script"),
    [
        (b"pass", 'C:\\fakepath\\my "bot".PY', 'my "bot".PY'),
        (b"pass", "../../-c.py", "-c.py"),
        (zipped(("a/b/ace.py", ""), ("a/b/data.bin", "")), "x.zip", "ace.py"),
        (zipped(("ace.py", "if True:\n    run(Ace)"), ("bot.py", "")), "", "ace.py"),
        (zipped(("main.py", ""), ("cards.py", "")), "x.zip", "main.py"),
    ],
    ids=["file", "path", "only", "starts", "usual"],
)
def test_one_obvious_script_gets_a_manifest(data, filename, script):
    source = prepare(data, filename)
    manifest = read_manifest(source / "bot.toml")
    assert (manifest.name, manifest.run[1]) == (script[:-3], f"./{script}")
    assert (source / script).is_file()


KIT = [("mine/bot.toml", TOML), ("mine/bot.py", "")]
LINK = 0o120777


def environment(folder):
    """With a link, and with more files and bytes than the limits allow."""
    packages = [(f"{folder}/lib/p{n}/a.py", bytes(2**16)) for n in range(25)]
    return [(f"{folder}/bin/python", "/usr/bin/python3", LINK), *packages]


@pytest.mark.parametrize(
    "extra",
    [
        environment("mine/.venv"),
        environment(".venv"),
        [*environment("mine/env"), ("mine/env/pyvenv.cfg", "")],
        [*environment("mine/target"), ("mine/target/CACHEDIR.TAG", "")],
        [("mine/node_modules/.bin/tsc", "../typescript/bin/tsc", LINK)],
        [("report.pdf", bytes(2**21)), ("figures/plot.py", ""), ("notes", "a", LINK)],
    ],
    ids=["venv", "venv beside", "named otherwise", "cargo", "npm", "report"],
)
def test_what_is_no_part_of_the_bot_is_left_out(extra):
    for top in ("", "hand in/"):
        data = zipped(*((top + name, *rest) for name, *rest in KIT + extra))
        assert files_in(prepare(data)) == ("bot.py", "bot.toml")


def test_the_bots_own_folder_and_its_packages_stay_whole():
    kept = ["bot.py", "bot.toml", "pyvenv.cfg", "vendor/a/CACHEDIR.TAG", "vendor/a/b/bot.toml"]
    assert files_in(prepare(zipped(*((name, TOML) for name in kept)))) == tuple(kept)
    scripts = zipped(("report.pdf", ""), ("code/ace.py", ""), ("code/data/weights", ""))
    assert files_in(prepare(scripts)) == ("ace.py", "bot.toml", "data/weights")


GOOD = zipped(("bot.toml", TOML), ("bot.py", "print(1)\n" * 50))
REFUSED = {
    "parent": (zipped(("a/../../x", "")), "leaves the bot's folder"),
    "parent on windows": (zipped(("..\\x", "")), "leaves the bot's folder"),
    "absolute": (zipped(("/no-such-folder/x", "")), "leaves the bot's folder"),
    "drive": (zipped(("C:\\x", "")), "leaves the bot's folder"),
    "link": (zipped(("x", "bot.py", 0o120777)), "'x' is a link"),
    "device": (zipped(("x", "", 0o020644)), "'x' is a device"),
    "twice": (zipped(("x", ""), ("./x", "")), "'x' twice"),
    "twice in two forms": (zipped(("é", ""), ("e\u0301", "")), "twice"),
    "file and folder": (zipped(("x/y", ""), ("x", "")), "as a file and as a folder"),
    "long name": (zipped(("é" * 128, "")), "too long"),
    "long path": (zipped((("x" * 99 + "/") * 5 + "x", "")), "too long"),
    "deep": (zipped(("x/" * 40 + "x", "")), "too long"),
    "nul": (zipped(("aXb", "")).replace(b"aXb", b"a\0b"), "control character"),
    "encrypted": (with_index_field(GOOD, 8, "<H", 1), "without a password"),
    "bzip2": (zipped(("x", ""), method=zipfile.ZIP_BZIP2), "with Deflate"),
    "torn": (GOOD[:-30], "damaged"),
    "checksum": (with_index_field(GOOD, 16, "<I", 7), "damaged"),
    "shared data": (with_index_field(GOOD, 20, "<I", len(GOOD)), "damaged"),
    "understated": (with_index_field(zipped(("x.py", bytes(2**23))), 24, "<I", 9), "damaged"),
    "text": (b"print(1)", "not a zip"),
    "empty": (b"", "is empty"),
    "no files": (zipped(("a/", "")), "no files"),
    "two scripts": (zipped(("a.py", ""), ("b.py", "")), "add a bot.toml"),
    "two bots": (zipped(("a/bot.toml", TOML), ("b/bot.toml", TOML)), "in 'a' and another in 'b'"),
    "link beside a venv": (zipped(*KIT, (".venv/a", ""), ("mine/x", "/", LINK)), "'x' is a link"),
    "out of a venv": (zipped(*KIT, (".venv/../../x", "")), "leaves the bot's folder"),
    "manifest folder": (zipped(("bot.toml/x", ""), ("a.py", "")), "is a folder"),
    "bad toml": (zipped(("bot.toml", "name =")), "^bot.toml is not valid TOML"),
    "bad key": (zipped(("bot.toml", TOML + "bulid = 'x'")), "^bot.toml: .* did you mean build"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_upload_is_refused_with_its_cause(case):
    data, sentence = REFUSED[case]
    with pytest.raises(InputError, match=sentence):
        prepare(data)


def test_each_limit_holds():
    for data, sentence in [
        (bytes(4 * 2**20 + 1), "4 MB"),
        (zipped(("a", bytes(2**19)), ("b", bytes(2**19 + 1))), "unpacks to more"),
        (zipped(*((str(n), "") for n in range(21))), "20 files"),
        (zipped(*((f"{n}/a/b/c", "") for n in range(8))), "20 folders"),
        # Folders alone would pass, but an index this long is not even read.
        (zipped(*((f"{n:0200}/", "") for n in range(5000))), "20 files"),
    ]:
        with pytest.raises(TooLargeError, match=sentence):
            prepare(data)
    assert len(files_in(prepare(zipped(*((f"{n}", "") for n in range(19)), ("a.py", ""))))) == 21


@settings(max_examples=300)
@given(st.dictionaries(st.integers(0, len(GOOD) - 1), st.integers(0, 255), max_size=4))
@pytest.mark.slow
def test_any_damage_gives_the_true_content_or_a_refusal(changes):
    try:
        source = prepare(bytes(changes.get(place, byte) for place, byte in enumerate(GOOD)))
    except InputError:
        assert changes
    else:
        # A damaged index can hide a file, but never alter one.
        assert (source / "bot.toml").read_text() in (TOML, script_manifest("bot.py"))
        assert all(file.read_text() == "print(1)\n" * 50 for file in source.glob("*.py"))
