"""Fetching the wheels that a bot's requirements come to on a ladder's Python and platform."""

from __future__ import annotations

import asyncio
import json
import platform
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import platform_tags
from packaging.utils import parse_wheel_filename

from referee.bots.environment.installer import PIP_FLAGS, floors
from referee.bots.environment.requirements import WHEELS, Requirements
from referee.bots.spec import BotSpec
from referee.errors import BuildError
from referee.processes.builds import run_build
from referee.text import some_of

_DOWNLOADER = Path(__file__).with_name("downloader.py")
_OWN_WHEEL = (
    "A ladder installs only wheels. For a package of pure Python that has none, make one with "
    "pip wheel, put it in the bot's folder, and give its path in the requirements"
)


@dataclass(frozen=True)
class PythonTarget:
    """A CPython for which to choose wheels."""

    version: str
    platforms: tuple[str, ...]
    """The platform tags that it takes."""


def this_python() -> PythonTarget:
    return PythonTarget(".".join(platform.python_version_tuple()[:2]), tuple(platform_tags()))


def bundle_wheels(spec: BotSpec, copy: Path, scratch: Path, target: PythonTarget) -> None:
    """Put the wheels in the bot's copy, and leave only their versions in its requirements."""
    assert spec.root and spec.requirements
    root, wheels = spec.root.resolve(), copy / WHEELS
    needs = Requirements(root, spec.requirements)
    editable = [x for lines in needs.lines.values() for x in lines if x.startswith(("-e", "--ed"))]
    _refuse_sources([path.name for path in needs.projects] or editable)
    argv = [sys.executable, "-P", str(_DOWNLOADER), json.dumps(_markers(target)), *PIP_FLAGS]
    argv += ["--quiet", "--only-binary", ":all:", "--dest", str(wheels), *floors(scratch)]
    argv += ["--python-version", target.version, "--implementation", "cp"]
    argv += [f"--platform={tag}" for tag in target.platforms]
    argv += ["-r", str(needs.copy_to(scratch / "requirements"))]
    shutil.rmtree(wheels, ignore_errors=True)
    wheels.mkdir()
    what = f"fetching the wheels of {spec.name} for the ladder's Python {target.version}"
    try:
        asyncio.run(run_build(what, argv, root, key="requirements"))
    except BuildError as error:
        if "matching distribution" in str(error):
            raise BuildError(f"{error}\n{_OWN_WHEEL}") from None
        raise
    _refuse_sources([file.name for file in wheels.iterdir() if file.suffix != ".whl"])
    versions = dict(parse_wheel_filename(file.name)[:2] for file in wheels.iterdir())
    # These may name an index, or hold its password.
    for file in (file for file in needs.lines if file.is_relative_to(root)):
        (copy / file.relative_to(root)).unlink(missing_ok=True)
    for file in list(copy.rglob("*.whl")):
        if file.parent != wheels and (wheels / file.name).exists():
            file.unlink()
    text = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    (copy / spec.requirements).write_bytes(text.encode())


def _refuse_sources(names: list[str]) -> None:
    if names:
        raise BuildError(f"there is no wheel of {some_of(names)}. {_OWN_WHEEL}")


def _markers(target: PythonTarget) -> dict[str, str]:
    """What a marker such as `sys_platform == "linux"` is to be judged by."""
    full = f"{target.version}.0"
    markers = {
        "python_version": target.version,
        "python_full_version": full,
        "implementation_version": full,
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
    }
    if target.platforms == this_python().platforms:
        return markers
    for tag in target.platforms:
        if found := re.fullmatch(r"(?:many|musl)linux_\d+_\d+_(\w+)", tag):
            linux = {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux"}
            return markers | linux | {"platform_machine": found[1]}
    raise BuildError(f"cannot choose wheels for the ladder's platform, {some_of(target.platforms)}")
