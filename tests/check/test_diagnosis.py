"""A bot that does not start is told why."""

from pathlib import Path

import pytest

import referee
from tests.check.checking import only_failure, run_check

pytestmark = pytest.mark.slow

SDK = "import spades_sdk\n"
STDIO = '\nprotocol = "stdio"'
CASES = {
    "syntax": ('"python b.py"', {"b.py": "import c", "c.py": "\nif"}, "c.py, line 2: SyntaxError"),
    "raises": ('"python b.py"', {"b.py": "import json\njson.loads('')"}, "b.py, line 2: json."),
    "package": ('"python b.py"', {"b.py": "import pandaz"}, "List pandaz in a requirements.txt"),
    "hidden": ('"python b.py"', {"b.py": SDK, "random.py": ""}, "'random.py' beside the bot"),
    "hides": ('"python b.py"', {"b.py": SDK, "random.py": "1/0"}, "'random.py' beside the bot"),
    "crlf": ('"./r.sh"', {"r.sh": "#!/bin/sh\r\n"}, "CRLF"),
    "env": ('"./r.sh"', {"r.sh": "#!/usr/bin/env sh\r\n"}, "CRLF"),
    "bom": ('"./r.sh"', {"r.sh": "\ufeff#!/bin/sh\n"}, "byte order mark"),
    "shebang": ('"./r.sh"', {"r.sh": "#!/no/sh\n"}, "'#!/no/sh'"),
    "no shebang": ('"./r.sh"', {"r.sh": "true\n"}, "a line like #!/bin/sh"),
    "mode": ('"./r"', {"r": "#!/bin/sh\n"}, "chmod +x"),
    "no program": ('"nosuch b"' + STDIO, {}, "no program 'nosuch' on PATH"),
    "perl": ('"perl b.pl"' + STDIO, {"b.pl": "\nif if;"}, ": syntax error at b.pl line 2"),
    "node": ('"node b.js"' + STDIO, {"b.js": "\nif if"}, "b.js, line 2: SyntaxError"),
    "npm": ('"node b.js"' + STDIO, {"b.js": "require('left')"}, "needs 'left'"),
    "protocol": ('"perl b.pl"', {"b.pl": "while (<STDIN>) {}"}, 'protocol = "stdio"'),
}


@pytest.mark.parametrize("case", CASES)
def test_the_cause_is_named(case):
    run, files, expected = CASES[case]
    Path("mine").mkdir()
    for name, text in {"bot.toml": f'name = "mine"\nrun = {run}', **files}.items():
        Path("mine", name).write_bytes(text.encode())
        Path("mine", name).chmod(0o755 if name.endswith(".sh") else 0o644)
    step = only_failure(run_check("mine"), "start-up")
    assert expected in f"{step.detail} {step.fix}", step


def test_a_match_says_what_the_check_says():
    Path("bots").mkdir()
    Path("bots/w.txt").touch()
    Path("bots/mine.py").write_text("open('w.txt')")
    step = only_failure(run_check("bots/mine.py"), "start-up")
    assert "'w.txt', which is beside its code but not in the working folder" in step.detail
    with pytest.raises(referee.RefereeError) as raised:
        referee.match("bots/mine.py", "bots/mine.py", games=2, concurrency=1)
    assert step.detail in str(raised.value) and f"Fix: {step.fix}" in str(raised.value)
