"""Records to make pages of, and reading a page's data."""

import json
import re
from pathlib import Path

from referee.game.schedule import Schedule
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
