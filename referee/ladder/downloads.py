"""What a ladder hands to authors: a first bot, the kits, and the referee that it runs itself."""

from __future__ import annotations

import io
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib import metadata, resources
from pathlib import Path

import referee
from referee.errors import RefereeError
from referee.kits import files
from referee.kits.project import project_files

DISTRIBUTION = "spades_referee"
WHEEL_NAME = f"{DISTRIBUTION}-{referee.__version__}-py3-none-any.whl"
BOT_NAME = "mybot"
FIRST_BOT = Path(files.__file__).with_name("first_bot.py").read_text(encoding="utf-8")

# An installer's own notes are left out: they name the host's paths.
_METADATA = ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE")
_PACK_SECONDS = 120


@cache
def kit_zip(language: str) -> bytes:
    """The folder that `referee new mybot` makes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in project_files(language, BOT_NAME).items():
            archive.writestr(f"{BOT_NAME}/{file.as_posix()}", content)
    return packed.getvalue()


@cache
def referee_wheel() -> bytes:
    """The running referee as a wheel, whether it was installed from one or runs from a checkout."""
    with tempfile.TemporaryDirectory(prefix="referee-wheel-") as work:
        tree = Path(work, "tree")
        for name, content in (*_package_files(), *_metadata_files()):
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_bytes(content)
        command = [sys.executable, "-P", "-m", "wheel", "pack", str(tree), "--dest-dir", work]
        try:
            subprocess.run(command, capture_output=True, check=True, timeout=_PACK_SECONDS)
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            raise RefereeError(f"cannot pack the referee: {error} {error.stderr!r}") from None
        return Path(work, WHEEL_NAME).read_bytes()


def _package_files() -> Iterator[tuple[Path, bytes]]:
    shipped, kits = Path("referee/kits", files.SHIPPED), files.kits_root()
    for file in files.files_to_ship(kits):
        yield shipped / file, (kits / file).read_bytes()
    for package in ("referee", "spades_sdk", "spades_bots"):
        folder = Path(str(resources.files(package)))
        for path in folder.rglob("*"):
            name = path.relative_to(folder.parent)
            is_litter = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
            if path.is_file() and not is_litter and not name.is_relative_to(shipped):
                yield name, path.read_bytes()


def _metadata_files() -> Iterator[tuple[Path, bytes]]:
    installed = metadata.distribution(DISTRIBUTION)
    for name in _METADATA:
        if text := installed.read_text(name):
            # A checkout's version moves on without being installed again.
            text = re.sub("(?m)^Version: .*", f"Version: {referee.__version__}", text, count=1)
            yield Path(f"{DISTRIBUTION}-{referee.__version__}.dist-info", name), text.encode()
