"""A ladder's matches, played by classes in this process and stored as the engine stores them."""

import re
from pathlib import Path

import referee
from referee.ladder.engine.admission import store_verdict
from referee.ladder.engine.results import PlayedMatch, Transcript, store
from referee.ladder.store.tables import Match, MatchKind
from referee.records.reader import RecordReader
from spades_bots.mason import Mason
from tests.ladder.web_support import SOURCE


def upload_versions(web, count, name="mine"):
    """Their ids. The last is active, and its comparison is the last match."""
    ids = []
    for number in range(count):
        ids.append(web.upload(web.red, name, SOURCE + b"#" * number).json()["id"])
        store_verdict(web.ladder, ids[-1], "", 0.5)
    return ids


def play(web, id, first=Mason, second=Mason, **columns):
    web.change(Match, id, state="running", **columns)
    with web.ladder.db.read() as session:
        match = session.get_one(Match, id)
        labels = {"One": match.first.label, "Two": match.second.label}
    bots = [type(name, (base,), {}) for name, base in zip(labels, (first, second), strict=True)]
    file, rules = Path(f"{id}.jsonl"), web.ladder.settings.rules
    hand_pairs = match.kind is MatchKind.COMPARISON
    referee.match(
        *bots, games=match.games, seed=match.key, rules=rules, hand_pairs=hand_pairs, out=file
    )
    file.write_text(re.sub("One|Two", lambda name: labels[name[0]], file.read_text()))
    with RecordReader(file) as reader:
        transcript = Transcript(reader.header, web.ladder.folder.root, lambda _: None)
        for line in reader:
            transcript.game_ended(line)
    transcript.close()
    store(web.ladder, match, PlayedMatch(transcript))
