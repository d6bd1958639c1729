"""Filling an environment: by pip from a user's requirements, or by uv from an upload's wheels."""

import asyncio
import os
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from referee.bots.environment.base import SDK_FLOORS, add_sdk_imports, create_base
from referee.bots.environment.paths import python_in
from referee.bots.environment.requirements import WHEELS
from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.processes.builds import run_build

PIP_FLAGS = ("--disable-pip-version-check", "--no-input", "--no-color")
# In an environment: the mark that it was not cut short, and the copies of local packages.
READY, SOURCES = "spades-ready", "spades-sources"
_SETTINGS = "pip.ini" if os.name == "nt" else "pip.conf"


async def install(spec: BotSpec, place: Path, requirements: Path | None, like: Path | None) -> None:
    """Install what the file lists, or else the upload's wheels. `like` has most of it already."""
    assert spec.root and spec.requirements
    if like:
        left_out = shutil.ignore_patterns(READY, SOURCES, "_spades_lender*")
        copy = partial(
            shutil.copytree, ignore=left_out, copy_function=partial(_link_or_copy, like, place)
        )
        await asyncio.to_thread(copy, like, place, symlinks=True, dirs_exist_ok=True)
    create_base(place)
    argv, env = pip_install(place, "--use-pep517", "-r", str(requirements))
    if requirements is None:
        argv = [find_uv(), "pip", "install", f"--python={python_in(place)}", "--no-cache"]
        argv += ["--compile-bytecode", *offline_arguments(spec.requirements)]
    with suppress(FileNotFoundError):  # pip reads the one beside the Python that it fills.
        shutil.copy(Path(sys.prefix, _SETTINGS), place)
    what = f"installing the packages of {spec.name}"
    await run_build(what, argv + floors(place), spec.root, key="requirements", env=env)
    (place / _SETTINGS).unlink(missing_ok=True)
    add_sdk_imports(place)
    (place / READY).touch()


def pip_install(place: Path, *wanted: str) -> tuple[list[str], dict[str, str]]:
    """A command and its variables. Settings say where packages come from, never where they go."""
    argv = [sys.executable, "-P", "-m", "pip", *PIP_FLAGS, f"--python={python_in(place)}"]
    argv += ["install", "--no-user", "--target=", f"--prefix={place}", f"--src={place / 'src'}"]
    # What is on PYTHONPATH would count as installed, and _PIP_ can turn --python off.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("UV_", "_PIP_", "PYTHONPATH"))}
    # As variables, these also reach the pip that fetches a build's tools.
    return [*argv, *wanted], env | {"PIP_ROOT": place.anchor, "PIP_DRY_RUN": "0"}


def _link_or_copy(old: Path, new: Path, source: str, target: str) -> None:
    """Packages are shared, since pip only ever replaces a file. Scripts name their environment."""
    with suppress(OSError):
        if "site-packages" in Path(source).relative_to(old).parts:
            return os.link(source, target)
    data = Path(source).read_bytes()
    Path(target).write_bytes(data.replace(old.name.encode(), new.name.encode()))
    return shutil.copymode(source, target)


def find_uv() -> str:
    try:
        from uv import find_uv_bin

        return find_uv_bin()
    except (ImportError, FileNotFoundError):
        raise RefereeError("a bot's requirements need uv; reinstall the referee") from None


def offline_arguments(requirements: str) -> list[str]:
    """What `uv pip install` needs in an upload's folder. It runs none of the packages' code."""
    alone = ["--offline", "--no-index", "--no-config", "--no-build"]
    return [*alone, "--find-links", WHEELS, "--requirements", requirements]


def floors(scratch: Path) -> list[str]:
    """Arguments that rule out a protobuf or a grpcio that the SDK cannot use."""
    file = scratch / "spades-sdk-floors.txt"
    file.write_text("\n".join(SDK_FLOORS), encoding="ascii")
    return ["-c", file.as_uri()]  # uv would split a path at its spaces.
