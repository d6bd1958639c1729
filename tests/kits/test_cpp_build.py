"""The C++ kit's build compiles when it must, and only then."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.kits.toolchains import require_toolchain
from tests.support import ROOT


def build(*flags):
    """The status with which the program exits, or the compiler's complaint."""
    command = [sys.executable, ROOT / "sdk/cpp/build.py", "c++", "-o", "bot", "main.cpp", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stderr if done.returncode else subprocess.run("./bot").returncode


@pytest.mark.slow
def test_it_follows_headers_flags_and_the_program_itself():
    require_toolchain("cpp")
    Path("main.cpp").write_text('#include "a.hpp"\nint main() { return a + B; }')
    Path("a.hpp").write_text("int a = 1;")
    assert build("-DB=0") == 1
    made = Path("bot").stat().st_mtime_ns
    assert (build("-DB=0"), Path("bot").stat().st_mtime_ns) == (1, made)
    Path("a.hpp").write_text("int a = 2;")
    assert (build("-DB=0"), build("-DB=1")) == (2, 3)
    Path("bot").write_text("#!/bin/sh\nexit 9")
    assert build("-DB=1") == 3
    Path("a.hpp").unlink()
    assert "a.hpp" in build("-DB=1")
