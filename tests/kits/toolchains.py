"""Projects made by `referee new`, each built once by the worker that runs that kit's tests."""

import os
import shutil
import sys

import pytest

from referee.bots.naming import resolve_bots
from tests.support import ROOT, build, run_inside

PROGRAMS = {
    "python": [],
    "typescript": ["node", "npm"],
    "go": ["go"],
    "rust": ["cargo"],
    "java": ["java", "mvn"],
    "cpp": ["c++"],
}
UNIT_TESTS = {
    "python": [sys.executable, "-m", "unittest"],
    "typescript": ["npm", "test"],
    "go": ["go", "test", "-vet=off", "./..."],  # `make lint` vets it.
    "rust": ["cargo", "test", "--release"],
    "java": ["mvn", "--quiet", "--batch-mode", "test"],
    "cpp": ["sh", "-c", "c++ -std=c++17 -I sdk -o bot_test bot_test.cpp && ./bot_test"],
}
# Optimising these kits' libraries would take minutes and show nothing more.
QUICK_BUILD = {
    "go": {"GOFLAGS": "-trimpath '-gcflags=all=-N -l -dwarf=false'", "GOGC": "400"},
    "rust": {"CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"},
}
GO_CACHE = "target/go-cache"
# By language, the folder that a ladder has built in this run, whose libraries are used again.
ladder_builds = {}
_projects = {}

# Two workers share the kits, as one would still be at them when all else is done.
_GROUPS = dict.fromkeys(PROGRAMS, "kits") | dict.fromkeys(("go", "rust", "cpp"), "compiled-kits")


def each_of(languages):
    # A first build downloads and compiles a gRPC library.
    marks = [pytest.mark.slow, pytest.mark.timeout(900)]
    each = [pytest.param(n, marks=[*marks, pytest.mark.xdist_group(_GROUPS[n])]) for n in languages]
    return pytest.mark.parametrize("language", each)


each_language = each_of(PROGRAMS)
each_grpc_language = each_of(name for name in PROGRAMS if name != "cpp")


def require_toolchain(language):
    for program in PROGRAMS[language]:
        if not shutil.which(program):
            pytest.skip(f"the {language} kit needs {program}, which is not installed")


def build_variables(language):
    variables = {**os.environ, **QUICK_BUILD.get(language, {})}
    lender = ladder_builds.get(language)
    if lender and language == "go":
        variables["GOCACHE"] = str(lender / GO_CACHE)
    if lender and language == "rust":
        variables["LENDER"] = str(lender)
        variables["RUSTC_WRAPPER"] = str(ROOT / "tests/kits/lend_crates.sh")
    return variables


def built_project(language, tmp_path_factory, monkeypatch):
    """Every command builds it again, which is quick only under the variables of its first build."""
    require_toolchain(language)
    bot, variables = _projects.get(language, (None, build_variables(language)))
    for key, value in variables.items():
        monkeypatch.setenv(key, value)
    if not bot:
        folder = tmp_path_factory.mktemp("kit") / f"kits é {language}" / "mybot"
        run_inside("new", folder, "--lang", language)
        bot = build(resolve_bots([str(folder)])[0])
        _projects[language] = bot, variables
    return bot
