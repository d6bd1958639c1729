"""Projects made by `referee new`, built once for the whole run of the tests."""

import asyncio
import fcntl
import os
import shutil
import sys
from pathlib import Path

import pytest

from referee.bots.build import ensure_built
from referee.bots.naming import resolve_bots
from tests.support import ROOT, referee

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
    "go": ["go", "test", "./..."],
    "rust": ["cargo", "test", "--release"],
    "java": ["mvn", "--quiet", "--batch-mode", "test"],
    "cpp": ["sh", "-c", "c++ -std=c++17 -I sdk -o bot_test bot_test.cpp && ./bot_test"],
}


def _each_of(languages):
    # A first build downloads and compiles a gRPC library.
    slow = pytest.mark.timeout(900)
    return pytest.mark.parametrize("language", [pytest.param(n, marks=slow) for n in languages])


each_language = _each_of(PROGRAMS)
each_grpc_language = _each_of(name for name in PROGRAMS if name != "cpp")


def require_toolchain(language):
    for program in PROGRAMS[language]:
        if not shutil.which(program):
            pytest.skip(f"the {language} kit needs {program}, which is not installed")


def _lend_compiled_crates(folder):
    """They take minutes, so they are compiled once, where `make lint` will find them too."""
    (starter,) = resolve_bots([str(ROOT / "sample_bots/rust")])
    asyncio.run(ensure_built(starter, print))
    shutil.copytree(starter.root / "target", folder / "target")
    (folder / "target/release/bot").unlink()


def built_project(language, tmp_path_factory):
    require_toolchain(language)
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    folder = Path(shared, f"kits é {language}", "mybot")
    with (shared / f"{language}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            referee("new", folder, "--lang", language)
            if language == "rust":
                _lend_compiled_crates(folder)
        (bot,) = resolve_bots([str(folder)])
        asyncio.run(ensure_built(bot, print))
    return bot
