"""Whether a host's programs are new enough for the kits."""

from pathlib import Path

import pytest

from referee.kits.files import LANGUAGES, kits_root
from referee.kits.toolchains import PROGRAMS, find_toolchain
from referee.sandbox.limits import Limits


def problem_with(language, program, says):
    file = Path("tools/bin", program).absolute()
    file.parent.mkdir(parents=True)
    file.write_text(f"#!/bin/sh\n{says}\n")
    file.chmod(0o755)
    return find_toolchain(language, Limits(extra_paths=(str(file.parents[1]),))).problem


@pytest.mark.parametrize(
    ("language", "program", "says", "problem"),
    [
        (
            "go",
            "go",
            "echo go version go1.19.8 linux/amd64",
            "go is 1.19.8, and the kit needs 1.26",
        ),
        ("go", "go", "echo go version go1.100 linux/amd64", ""),
        ("typescript", "node", "echo v18.19.0", "node is 18.19.0, and the kit needs 20"),
        ("rust", "cargo", "echo cargo 1.65.0", "cargo is 1.65.0, and the kit needs 1.88"),
        ("java", "javac", "echo javac 1.8.0_392 >&2", "javac is 1.8.0, and the kit needs 17"),
        ("cpp", "c++", "echo 'c++ (Debian 8.3.0-6) 8.3.0'", "c++ is 8.3.0, and the kit needs 9"),
        ("typescript", "node", "exit 1", "node does not run"),
    ],
)
def test_a_program_is_compared_with_what_its_kit_needs(language, program, says, problem):
    assert problem_with(language, program, says) == problem


@pytest.mark.slow
def test_the_programs_that_build_the_kits_in_these_tests_will_do():
    assert [find_toolchain(name, Limits()).problem for name in LANGUAGES] == [""] * 6


@pytest.mark.parametrize(
    ("language", "file", "line"),
    [
        ("go", "go.mod", "\ngo {}.0\n"),
        ("rust", "Cargo.toml", 'rust-version = "{}"'),
        ("typescript", "package.json", '"node": ">={}"'),
    ],
)
def test_the_oldest_versions_are_those_that_the_sdks_declare(language, file, line):
    declared = (kits_root() / "sdk" / language / file).read_text()
    assert line.format(PROGRAMS[language][0].oldest) in declared
