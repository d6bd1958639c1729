"""Follow docs/tutorial.md in an empty folder, and compare the output that it shows.

Each line of an `sh` block is run, a `diff` block is applied to the bot, and each line of a `text`
block must have been printed by the commands before it. If a block is marked `figures vary`, only
its words count: a coach's last digits depend on the processor.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

TUTORIAL = Path(__file__).parent.parent / "docs" / "tutorial.md"
_BLOCK = re.compile(r"^(<!-- figures vary -->\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*\b(?!\. [A-Z])")
"""A number, unless it numbers an item of a list."""
_MOST_SECONDS = 600


class Reader:
    def __init__(self, folder: Path, servers: ExitStack) -> None:
        self._folder, self._servers = folder, servers
        self._printed = ""
        self._token = ""
        self._env = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(folder / ".cache"),
            **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "reader"),
            **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "reader@example.org"),
        }

    def run(self, commands: str) -> None:
        self._printed = ""
        for command in commands.splitlines():
            print(f"$ {command}", flush=True)
            words = shlex.split(command, comments=True)
            if words[:3] == ["referee", "ladder", "serve"]:
                self._serve(words)
            else:
                self._run([self._token if word == "TOKEN" else word for word in words])

    def edit(self, diff: str) -> None:
        lines = diff.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
        bot = self._folder / "mybot" / "bot.py"
        if (source := bot.read_text(encoding="utf-8")).count(old) != 1:
            sys.exit(f"the starter does not have these lines once:\n{old}")
        bot.write_text(source.replace(old, new), encoding="utf-8")

    def compare(self, shown: str, figures_vary: bool) -> None:
        def plain(text: str) -> str:
            return " ".join((_FIGURE.sub("#", text) if figures_vary else text).split())

        printed = plain(self._printed)
        for line in shown.splitlines():
            if line != "..." and plain(line) not in printed:
                sys.exit(f"the tutorial shows a line that was not printed:\n{line}")

    def _run(self, words: list[str]) -> None:
        with self._start(words) as process:
            try:
                printed, _ = process.communicate(timeout=_MOST_SECONDS)
            finally:
                process.kill()
        print(printed, flush=True)
        if process.returncode:
            sys.exit(f"that command failed, with status {process.returncode}")
        self._printed += printed
        if token := re.search(r"Your token: (\S+)", printed):
            self._token = token[1]

    def _serve(self, words: list[str]) -> None:
        server = self._servers.enter_context(self._start(words))
        self._servers.callback(server.terminate)
        assert server.stdout
        for line in server.stdout:
            print(line, end="")
            if " is at http" in line:
                return
        sys.exit("the server did not start")

    def _start(self, words: list[str]) -> subprocess.Popen[str]:
        return subprocess.Popen(
            words,
            cwd=self._folder,
            env=self._env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )


def blocks() -> list[tuple[str, str, str]]:
    """Each block's mark, kind and text."""
    return _BLOCK.findall(TUTORIAL.read_text(encoding="utf-8"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        reader = Reader(Path(folder), servers)
        for mark, kind, body in blocks():
            if kind != "text":
                {"sh": reader.run, "diff": reader.edit}[kind](body)
            else:
                reader.compare(body, bool(mark))


if __name__ == "__main__":
    main()
