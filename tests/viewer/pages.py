"""Records to make pages of, and reading a page's data."""

import json
import re
from pathlib import Path

from referee.viewer.page import render_page
from tests.records.games import make_header, play_game, save

MARKUP = "</script><img src=x onerror=alert(1)><!--$data & <b>"


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def match_lines(games=4, **settings):
    header = make_header(games, **settings)
    return header, [play_game(header, number) for number in range(games)]


def visit(page, header, lines, link="", **options):
    path = Path("replay.html").resolve()
    path.write_text(render_page(save(header, *lines), **options), encoding="utf-8")
    page.goto(path.as_uri() + link)
