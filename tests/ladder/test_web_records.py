"""What each visitor's copy of a really played record holds."""

import gzip
import subprocess

from referee.ladder.web.record_copy import download
from tests.support import REFEREE, write_bot

BODY = """
def bid(self, view):
    view.note("note of NAME")
    return 3
def play(self, view):
    if "NAME" == "red" and len(view.hand) == 2:
        raise ValueError("fault of NAME")
    return view.legal_cards[0]
"""


def test_a_download_keeps_only_the_visitors_private_text_and_still_verifies(tmp_path):
    record = tmp_path / "stored.jsonl"
    bots = [write_bot(tmp_path / f"{n}.py", BODY.replace("NAME", n)) for n in ("red", "blue")]
    flags = ["--games", "2", "--no-clock", "--shared-process", "--out", record]
    subprocess.run([*REFEREE, "match", *bots, *flags], check=True)
    private = ("note of red", "fault of red", "note of blue")
    for own in ([], ["red"], ["blue"]):
        text = gzip.decompress(download(record, own)).decode()
        assert [words for words in private if words in text] == [
            words for words in private if words.split()[-1] in own
        ]
    copy = tmp_path / "copy.jsonl.gz"
    copy.write_bytes(download(record, ["blue"]))
    subprocess.run([*REFEREE, "verify", copy], check=True)
