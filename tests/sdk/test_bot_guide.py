"""Every Python block of docs/guides/writing-a-bot.md is a whole bot that plays with no fault."""

import re
from pathlib import Path

import pytest

from referee import match
from spades_bots.random import RandomBot
from spades_sdk import Rules, View
from tests.support import ROOT

PAGE = (ROOT / "docs/guides/writing-a-bot.md").read_text(encoding="utf-8")
BOTS = re.findall(r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_the_page_opens_with_a_bot_and_covers_the_whole_view():
    assert PAGE.split("\n\n", 1)[1].startswith("```python\n" + BOTS[0])
    for name in dir(View):
        assert name.startswith("_") or re.search(rf"`(view\.)?{name}\b", PAGE), name


@pytest.mark.slow
@pytest.mark.parametrize("source", BOTS, ids=lambda source: re.search(r"class (\w+)", source)[1])
def test_example_bot(source):
    Path("mine.py").write_text(source, encoding="utf-8")
    flags = {"games": 2, "target": 150, "seed": "1", "strict": True, "shared_process": True}
    summary = match(
        "mine.py", RandomBot, rules=Rules(bidding="whiz", max_hands=3), **flags
    ).to_dict()
    assert summary["games"] == 2
    assert not any(summary["teams"][0]["faults"].values())
