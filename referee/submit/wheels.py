"""Fetching the wheels that a bot's requirements come to on a ladder's Python and platform."""

from __future__ import annotations

import asyncio
import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import platform_tags
from packaging.utils import parse_wheel_filename

from referee.bots.build import run_build
from referee.bots.environment.installer import PIP, find_uv, floors_arguments, index_access
from referee.bots.environment.requirements import WHEELS, read_lines, with_included
from referee.bots.spec import BotSpec
from referee.errors import BuildError
from referee.text import some_of

# The versions of glibc 2 that uv has a name for.
_GLIBC_MINORS = (17, 28, *range(31, 41))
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
    root, wheels, pins = spec.root.resolve(), copy / WHEELS, scratch / "pins.txt"
    included = with_included(root / spec.requirements)
    access, variables = index_access(line for lines in included.values() for line in lines)
    # uv chooses, since pip would judge markers such as sys_platform by this machine.
    choose = [find_uv(), "pip", "compile", spec.requirements, "--quiet", "--output-file", str(pins)]
    choose += ["--no-header", "--no-annotate", "--emit-index-url", "--emit-find-links"]
    choose += ["--only-binary", ":all:", "--python", PIP[0], "--python-version", target.version]
    choose += [*_uv_platform(target), *floors_arguments(scratch), *access]
    # pip fetches, since uv keeps no wheel whole.
    fetch = [*PIP, "download", "--quiet", "--no-deps", "--only-binary", ":all:", "-r", str(pins)]
    fetch += ["--dest", str(wheels), "--python-version", target.version, "--implementation", "cp"]
    fetch += [f"--platform={tag}" for tag in target.platforms]
    shutil.rmtree(wheels, ignore_errors=True)
    wheels.mkdir()
    what = f"fetching the wheels of {spec.name} for the ladder's Python {target.version}"
    try:
        for argv in (choose, fetch):
            asyncio.run(run_build(what, argv, root, key="requirements", env=variables))
    except BuildError as error:
        raise BuildError(f"{error}\n{_OWN_WHEEL}") from None
    versions = dict(parse_wheel_filename(file.name)[:2] for file in wheels.glob("*.whl"))
    wanted = [x for x in read_lines(pins) if not x.startswith("-") or x.startswith("-e")]
    if len(versions) != len(wanted):
        projects = [x for x in wanted if "==" not in x and ".whl" not in x]
        raise BuildError(f"there is no wheel of {some_of(projects or wanted)}. {_OWN_WHEEL}")
    # These may name an index, or hold its password.
    for file in (file for file in included if file.is_relative_to(root)):
        (copy / file.relative_to(root)).unlink(missing_ok=True)
    for file in list(copy.rglob("*.whl")):
        if file.parent != wheels and (wheels / file.name).exists():
            file.unlink()
    text = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    (copy / spec.requirements).write_bytes(text.encode())


def _uv_platform(target: PythonTarget) -> list[str]:
    if target.platforms == this_python().platforms:
        return []
    for minor in reversed(_GLIBC_MINORS):
        for tag in target.platforms:
            if found := re.fullmatch(rf"manylinux_2_{minor}_(\w+)", tag):
                return ["--python-platform", f"{found[1]}-manylinux_2_{minor}"]
    for tag in target.platforms:
        if found := re.fullmatch(r"musllinux_\d+_\d+_(\w+)", tag):
            return ["--python-platform", f"{found[1]}-unknown-linux-musl"]
    raise BuildError(f"cannot choose wheels for the ladder's platform, {some_of(target.platforms)}")
