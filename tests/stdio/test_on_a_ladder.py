"""Submitted bots in a ladder's sandbox."""

import json
from pathlib import Path

import pytest

from tests.ladder.support import Server
from tests.stdio.test_stdio import documented, folder
from tests.support import run_inside


@pytest.mark.slow
def test_a_program_is_admitted_and_a_broken_bot_is_told_why():
    Path("broken.py").write_text("\nif")
    with Server(Path("ladder").absolute(), paused=True) as server:
        assert server.client.get("/api/v1/health").json()["sandboxed"]
        words = ["--url", server.url, "--token", server.invite("ada"), "--no-wait", "--json"]
        good, bad = (
            json.loads(run_inside("submit", bot, *words).stdout)["id"]
            for bot in (folder(documented("perl")), "broken.py")
        )
        server.until(lambda: all(server.version(id).state != "pending" for id in (good, bad)))
        assert server.version(good).state == "active", server.version(good).reason
        assert "broken.py, line 2: SyntaxError" in server.version(bad).reason
