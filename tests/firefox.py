"""Headless Firefox, over its own Marionette protocol: Playwright cannot drive a stock build."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import wait_until

PREFERENCES = {
    "marionette.port": 0,
    # Nothing is looked up or fetched for Firefox's own sake.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()
        self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._read()
        assert not error, error
        return result.get("value")

    def texts(self, selector):
        """The label or else the text of each element that is in sight."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((each) => each.checkVisibility())
            .map((each) => each.ariaLabel ?? each.innerText)"""
        return self.send("ExecuteScript", script=script, args=[selector])

    def click(self, selector):
        """With the mouse, once it is there."""
        wait_until(lambda: self.texts(selector))
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementClick", id=element)

    def _read(self):
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("firefox is not on PATH")
    profile = Path("firefox").resolve()
    profile.mkdir()
    lines = (f'user_pref("{key}", {json.dumps(value)});\n' for key, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    argv = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(argv, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            named = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: named.exists() and named.read_text(), 120))
            with socket.create_connection(("127.0.0.1", port), 120) as link:
                yield Firefox(link.makefile("rwb"))
        finally:
            process.terminate()
