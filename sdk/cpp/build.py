"""Runs a compiler's command, unless what it would read is as it was when it made its program.

    python build.py c++ -O2 -o bot main.cpp

The preprocessor gathers the sources with all their headers, which is far quicker than compiling.
"""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

STAMP = Path("target/built")
# These name files that the linker or the compiler finds for itself, which cannot be watched.
UNSEEN_INPUTS = ("-l", "-Wl,", "-Xlinker", "-fprofile-use", "@")


def digest_of(*parts: bytes) -> str:
    return " ".join(hashlib.sha256(part).hexdigest() for part in parts)


def contents(names: list[str]) -> list[bytes]:
    return [Path(name).read_bytes() for name in names if Path(name).is_file()]


def main(command: list[str]) -> int:
    if "-o" not in command[1:-1]:
        sys.exit("give a compiler's command with -o, as in: python build.py c++ -o bot main.cpp")
    if not (compiler := shutil.which(command[0])):
        sys.exit(f"cannot run '{command[0]}'; install a C++17 compiler, or name yours in bot.toml")
    at = command.index("-o")
    words, programs = command[1:at] + command[at + 2 :], [command[at + 1], f"{command[at + 1]}.exe"]
    source = subprocess.run([compiler, "-E", *words], capture_output=True)
    settings = repr([command, compiler, Path(compiler).stat().st_mtime_ns]).encode()
    inputs = digest_of(settings, source.stdout, *contents(words))
    is_seen = source.returncode == 0 and not any(word.startswith(UNSEEN_INPUTS) for word in words)

    def state() -> str:
        return f"{inputs} {digest_of(*contents(programs))}"

    if is_seen and STAMP.is_file() and STAMP.read_bytes() == state().encode():
        return 0
    STAMP.unlink(missing_ok=True)
    if status := subprocess.run([compiler, *command[1:]]).returncode:
        return status
    STAMP.parent.mkdir(exist_ok=True)
    STAMP.write_bytes(state().encode())
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
