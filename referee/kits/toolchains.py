"""The programs that each kit needs, and whether a ladder's sandbox has new enough ones."""

from __future__ import annotations

import re
import shutil
import subprocess
from dataclasses import dataclass

from packaging.version import Version

from referee.sandbox.layout import environment
from referee.sandbox.limits import Limits

_ASK_SECONDS = 60


@dataclass(frozen=True)
class Program:
    name: str
    oldest: str = "0"
    """The oldest version that builds the kit."""
    version_flag: str = "--version"


PROGRAMS = {
    "python": (),
    "typescript": (Program("node", "20"),),
    "go": (Program("go", "1.26", "version"),),
    "rust": (Program("cargo", "1.88"), Program("cc")),
    "java": (Program("javac", "17", "-version"), Program("mvn", "3.8")),
    "cpp": (Program("c++", "9"),),
}


@dataclass(frozen=True)
class Toolchain:
    found: list[str]
    """The path and the version of each program that will do."""
    problem: str
    """Empty if the kit can be built. It names no path."""


def find_toolchain(language: str, limits: Limits) -> Toolchain:
    variables = environment(limits, False)
    found, problems = [], []
    for program in PROGRAMS[language]:
        path = shutil.which(program.name, path=variables["PATH"])
        if path is None:
            problems.append(f"no {program.name}")
        elif (version := _version_of([path, program.version_flag], variables)) is None:
            problems.append(f"{program.name} does not run")
        elif Version(version) < Version(program.oldest):
            problems.append(f"{program.name} is {version}, and the kit needs {program.oldest}")
        else:
            found.append(f"{path} {version}")
    return Toolchain(found, "; ".join(problems))


def _version_of(command: list[str], variables: dict[str, str]) -> str | None:
    # Java would announce its options, which hold numbers too.
    variables = {**variables, "JAVA_TOOL_OPTIONS": ""}
    try:
        said = subprocess.check_output(
            command,
            cwd="/",
            env=variables,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            timeout=_ASK_SECONDS,
            errors="replace",
        )
    except (OSError, subprocess.SubprocessError):
        return None
    number = re.search(r"(?:\sgo|\bv|\s)(\d+(?:\.\d+)*)", said)
    return number[1] if number else None
