"""A key that is left out of `ladder.toml` has the value that the template shows."""

import re
import tomllib
from pathlib import Path

from referee.ladder.settings import TEMPLATE, load_settings


def test_every_key_left_out_has_the_value_shown():
    # The rules are shown in comments.
    text = re.sub(r"(?m)^# (?=\w+ = )", "", TEMPLATE.read_text(encoding="utf-8"))
    shown, file = tomllib.loads(text), Path("ladder.toml")
    for typed in ("", "\n".join(re.findall(r"(?m)^\[\w+\]", text))):
        file.write_text(typed)
        settings = load_settings(file)
        loaded = settings.model_dump()
        loaded["rules"] = {key: getattr(settings.rules, key) for key in ("target", "bidding")}
        assert loaded == shown
