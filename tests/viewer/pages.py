"""Records to make pages of, and reading a page's data."""

import json
import random
import re
from pathlib import Path

from referee.analysis.review.judgements import DECLINED, Judged, Judgement
from referee.game.schedule import Schedule
from referee.records.rerun import Rerun
from referee.seats.estimates import Estimate
from referee.viewer.page import render_page
from spades_sdk import Rules
from tests.records.games import make_header, play_game, save

MARKUP = "</script><img src=x onerror=alert(1)><!--$data & <b>"
V12, V13 = "team-red-montecarlo-v12", "team-red-montecarlo-v13"


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def match_lines(games=4, **settings):
    header = make_header(games, **settings)
    return header, [play_game(header, number) for number in range(games)]


def long_named_pair(forfeit_at=None):
    """Two games of three hands, with frequent bag penalties. The first may be forfeited."""
    schedule = Schedule(((V12, V13) * 2,), 2)
    header = make_header(schedule=schedule, rules=Rules(max_hands=3, bag_limit=3))
    return header, [play_game(header, 0, forfeit_at), play_game(header, 1)]


def visit(page, header, lines, link="", **options):
    path = Path("replay.html").resolve()
    path.write_text(render_page(save(header, *lines), **options), encoding="utf-8")
    page.goto(path.as_uri() + link)
    # The table fits itself to the window in the frame after its first.
    page.evaluate(
        "async () => { for (const _ of Array(3)) await new Promise(requestAnimationFrame) }"
    )


def estimates_of(header, line):
    """Seeded values for every choice that is not forced, by step. They ignore hidden cards."""
    rerun = Rerun(line, header)
    for step in rerun:
        if step.move is None:
            continue
        if step.decision >= 4:
            choices = [str(card) for card in rerun.game.hand.position.legal_cards]
        else:
            choices = ["blind_nil"] if step.move == "blind_nil" else ["nil", *range(1, 14)]
        rng = random.Random(f"{line['game']} {step[:3]}")
        shares = {choice: rng.randrange(-100, 100) for choice in choices}
        if len(choices) > 1 or step.move == "blind_nil":
            yield step, {choice: Estimate(n, (500 + n) / 1000) for choice, n in shares.items()}


def judged(header, *lines):
    """A review in which a loss of 100 points or more is a mistake."""

    def judge(step, values):
        choice = str(step.move) if step.decision >= 4 else step.move
        if choice == "blind_nil":
            values = values | {DECLINED: Estimate(100, 0.6)}
        best = max(values, key=values.get)
        loss = values[best].points - values[choice].points
        losses = {each: values[best].points - value.points for each, value in values.items()}
        return Judgement(*step[:3], choice, best, values, loss, loss / 1000, loss >= 100, losses)

    games = {x["game"]: [judge(*each) for each in estimates_of(header, x)] for x in lines}
    return Judged("sage", games)
