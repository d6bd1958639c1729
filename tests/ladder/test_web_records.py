"""What each visitor's copy of a really played record holds."""

import asyncio
import gzip
import re
from pathlib import Path
from unittest.mock import Mock

import pytest

import referee
from referee.ladder.store.tables import Match
from referee.ladder.web import records
from referee.ladder.web.record_copy import download
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from tests.ladder.web_support import web_fixture, with_client  # noqa: F401
from tests.support import run_inside, write_bot

BODY = """
def bid(self, view):
    view.note("note of NAME")
    return 3
def play(self, view):
    if "NAME" == "red" and len(view.hand) == 2:
        raise ValueError("fault of NAME")
    return view.legal_cards[0]
"""


@pytest.mark.slow
def test_a_download_keeps_only_the_visitors_private_text_and_still_verifies(tmp_path):
    record = tmp_path / "stored.jsonl"
    bots = [write_bot(tmp_path / f"{n}.py", BODY.replace("NAME", n)) for n in ("red", "blue")]
    flags = ["--games", "2", "--no-clock", "--shared-process", "--out", record]
    run_inside("match", *bots, *flags)
    private = ("note of red", "fault of red", "note of blue")
    for own in ([], ["red"], ["blue"]):
        text = gzip.decompress(download(record, own)).decode()
        assert [words for words in private if words in text] == [
            words for words in private if words.split()[-1] in own
        ]
    copy = tmp_path / "copy.jsonl.gz"
    copy.write_bytes(download(record, ["blue"]))
    run_inside("verify", copy)


@pytest.mark.slow
def test_one_build_of_a_replay_serves_a_crowd_and_links_back(web, monkeypatch):
    match = web.queue("random", "mason")
    web.change(Match, match.id, state="done")
    web.ladder.folder.match(match.id).mkdir(parents=True)
    referee.match(RandomBot, Mason, games=2, out="m.jsonl")
    web.ladder.folder.record(match.id).write_bytes(gzip.compress(Path("m.jsonl").read_bytes()))
    make = Mock(wraps=records._make)
    monkeypatch.setattr(records, "_make", make)

    async def crowd(client):
        return await asyncio.gather(*(client.get(f"/matches/{match.id}/replay") for _ in range(30)))

    pages = with_client(web, crowd)
    assert ({page.status_code for page in pages}, make.call_count) == ({200}, 1)
    assert re.search(f'href="/matches/{match.id}"[^>]*>Back to the match', pages[0].text)
