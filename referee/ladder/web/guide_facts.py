"""What the pages for newcomers say of the SDK and of this host, read from the things themselves."""

from __future__ import annotations

import inspect
import sysconfig
from functools import cache
from importlib import metadata
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from referee.kits.files import LANGUAGES
from referee.kits.toolchains import find_toolchain
from referee.ladder.downloads import DISTRIBUTION
from referee.sandbox.limits import Limits
from spades_sdk import View

_FOR_EVERY_BOT = ("numpy", "grpcio", "protobuf")


class Attribute(NamedTuple):
    name: str
    type: str
    meaning: str


@cache
def view_attributes() -> list[Attribute]:
    """All that a playing bot can read or call on its view, in the SDK's order and words."""
    found = []
    for name, member in vars(View).items():
        if name.startswith("_") or isinstance(member, staticmethod):
            continue
        function = member.fget if isinstance(member, property) else member
        if inspect.isfunction(function):
            signature = inspect.signature(function)
            kind = signature.return_annotation
            if function is member:
                name += f"({', '.join(list(signature.parameters)[1:])})"
        else:
            kind = inspect.signature(View).parameters[name].annotation
        found.append(
            Attribute(name, "str" if kind == "Kind" else kind, inspect.getdoc(member) or "")
        )
    return found


@cache
def language_problems(limits: Limits) -> dict[str, str]:
    """Why each kit cannot be built on this host, or nothing if it can."""
    return {language: find_toolchain(language, limits).problem for language in LANGUAGES}


@cache
def python_packages() -> tuple[dict[str, str], dict[str, str]]:
    """The versions of the packages that every bot has, and of those that the host has added."""
    folders = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    added = {
        canonicalize_name(package.name): package.version
        for package in metadata.distributions(path=folders)
        if "Name" in package.metadata
    }
    # The server's own packages are no promise to bots, and their versions are nobody's business.
    waiting = [Requirement(f"{DISTRIBUTION}[ladder,cluster]"), Requirement("setuptools")]
    seen: set[Requirement] = set()
    while waiting:
        if (wanted := waiting.pop()) not in seen:
            seen.add(wanted)
            added.pop(canonicalize_name(wanted.name), None)
            waiting += _needs(wanted)
    return {name: metadata.version(name) for name in _FOR_EVERY_BOT}, dict(sorted(added.items()))


def _needs(wanted: Requirement) -> list[Requirement]:
    return [
        need
        for package in metadata.distributions(name=wanted.name)
        for need in map(Requirement, package.requires or ())
        if not need.marker or any(need.marker.evaluate({"extra": e}) for e in ("", *wanted.extras))
    ]
