"""A record as one HTML page that needs nothing else, and the page of a live table."""

from __future__ import annotations

import base64
import hashlib
import html
import json
import re
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from referee.analysis.review.judgements import Judged
from referee.errors import InputError
from referee.game.rules_file import house_rules_text
from referee.records.header import Header
from referee.records.reader import RecordReader, find_game
from referee.stats.totals import Digest
from referee.viewer.frames import Json, game_frames
from referee.viewer.names import display_name, stem_of
from referee.viewer.opinions import worst_games_first, worst_mistake
from referee.viewer.overview import Overview
from referee.viewer.selection import Group, Selection, hand_swings, second_table_swings
from spades_sdk.scoring import bag_cost

MAX_GAME_BYTES = 4_000_000
"""For all of a page's games together. The opening game and its pair are there regardless."""

_STYLES = ("page.css", "panels.css", "table.css", "review.css")
# Each script comes after those that it imports, because they are joined into one module.
_SCRIPTS = ("dom.js", "cards.js", "values.js", "moment.js", "table.js", "sheet.js")
_PARTS = {
    "page.html": (
        *_STYLES,
        "small.css",
        *_SCRIPTS,
        "place.js",
        "focus.js",
        "opinions.js",
        "chances.js",
        "commentary.js",
        "layouts.js",
        "board.js",
        "panels.js",
        "lists.js",
        "worst.js",
        "app.js",
    ),
    "live.html": (
        *_STYLES,
        "live.css",
        "seated.css",
        "overlays.css",
        *_SCRIPTS,
        "connection.js",
        "pacing.js",
        "seated.js",
        "telling.js",
        "results.js",
        "choices.js",
        "scene.js",
        "live.js",
    ),
}
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./\w+\.js";\n', re.MULTILINE)


def render_page(
    record: Path,
    *,
    game: int | None = None,
    seat: int | None = None,
    private_of: Collection[str] | None = None,
    back: tuple[str, str] | None = None,
    review: Judged | None = None,
) -> str:
    """The page of a record, plain or gzipped. It opens at `game`, as `seat` (0 to 3) saw it.

    Notes, estimates, and faults' details and traces are private to a bot's owner. `private_of`
    names the bots whose own go in: `()` makes a public page, and `None` keeps everything.
    No page holds the seed, the record's path or a bot's command. `back` is the label and the
    address of a link at the top, to the page that led here.

    With a `review`, the page holds the reviewed games, those with the worst mistakes first, and
    opens at the worst mistake.

    Raises `InputError` for no record or no such game, and `RecordError` for a damaged record.
    """
    if record.is_fifo():
        raise InputError(f"{record} is a pipe, but a page reads its record twice; save it first")
    reviewed = worst_games_first(review, seat) if review else []
    with RecordReader(record) as reader:
        selection, overview = Selection(reader.header, game, reviewed), Overview(reader.header)
        for line in reader:
            selection.add(line)
            overview.add(line)
    if not selection.games or (game is not None and game not in reader.seen):
        find_game(record, game)  # Raises, and says which games there are.
    if missing := [number for number in reviewed if number not in reader.seen]:
        raise InputError(f"the review has a game {missing[0]}, but {record} does not")
    groups = selection.finish()
    games = _read_games(record, groups, private_of, review)
    if game is None:
        game = reviewed[0] if reviewed else groups[0][0]
    mistake = worst_mistake(review, game, seat) if review else None
    shown = {group for group in groups if group[0] in games}
    summary = overview.finish(selection.games)
    if reader.torn_line:
        summary["lines"].append(f"Line {reader.torn_line} of the record is torn and was left out.")
    rules = reader.header.rules
    data = {
        "summary": summary,
        "selection": selection.describe(shown),
        "opening": {"game": game, "seat": seat},
        "review": review
        and {
            "coach": display_name(review.coach),
            "worst": mistake and {"hand": mistake.hand, "decision": mistake.decision},
        },
        "rules": {
            "house": house_rules_text(rules),
            "target": rules.target,
            "bagLimit": rules.bag_limit,
            "bagPenalty": rules.bag_penalty,
            "bagCost": round(bag_cost(rules), 1),
        },
        "swings": [
            {"game": swing.games[0], "hand": swing.hand} for swing in selection.swings_within(shown)
        ],
        "worst": selection.worst.to_json(),
        "games": [games[number] for number in sorted(games)],
    }
    title = html.escape(summary["title"])
    return _page("page.html", content_security_policy(), back, title=title, data=_to_json(data))


def render_live_page(back: tuple[str, str] | None = None) -> str:
    """The page of a seat at a live table, or of an onlooker. `back` is as for `render_page`.

    It holds nothing of any game, and asks for that at addresses relative to its own.
    """
    return _page("live.html", live_content_security_policy(), back)


def content_security_policy() -> str:
    """The policy that a record's page carries. A server that sends one of its own can send this."""
    return _policy("page.html")


def live_content_security_policy() -> str:
    """The policy that a live table's page carries."""
    return _policy("live.html") + "; connect-src 'self'"


def _page(name: str, policy: str, back: tuple[str, str] | None, **more: str) -> str:
    return Template(_source(name)).substitute(
        more,
        policy=policy,
        back=_back_link(*back) if back else "",
        shapes=_source("shapes.html"),
        style=_joined(name, ".css"),
        script=_joined(name, ".js"),
    )


@cache
def _policy(page: str) -> str:
    script, style = _hash(_joined(page, ".js")), _hash(_joined(page, ".css"))
    return (
        f"default-src 'none'; script-src {script}; style-src {style}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


def _read_games(
    record: Path, groups: list[Group], private_of: Collection[str] | None, review: Judged | None
) -> dict[int, Json]:
    """The games of as many groups, from the first on, as fit on a page."""
    wanted = {number for group in groups for number in group}
    kept = list(groups)
    games: dict[int, Json] = {}
    sizes: dict[int, int] = {}
    leads: dict[int, tuple[float, ...]] = {}
    with RecordReader(record) as reader:
        for line in reader:
            if (number := line["game"]) not in wanted:
                continue
            wanted.remove(number)
            judgements = review.games.get(number) if review else None
            game = games[number] = game_frames(line, reader.header, private_of, judgements)
            if "second_table" in line:
                swings = second_table_swings(line, reader.header.rules)
                _pair(game, game["second"], swings, reader.header)
            sizes[number] = len(_to_json(games[number]))
            leads[number] = Digest.of(line, reader.header.rules).leads
            while len(kept) > 1 and sum(sizes.values()) > MAX_GAME_BYTES:
                for dropped in kept.pop():
                    wanted.discard(dropped)
                    games.pop(dropped, None)
                    sizes.pop(dropped, None)
            if not wanted:
                break
    if wanted:
        raise InputError(f"{record} changed while it was read; try again")
    for group in kept:
        if len(group) == 2:
            first, second = group
            _pair(
                games[first], games[second], hand_swings(leads[first], leads[second]), reader.header
            )
    return games


def _pair(first: Json, second: Json, swings: Sequence[float | None], header: Header) -> None:
    """Tell two tables with the same cards of each other. `swings` are the first one's."""
    mirrored = [swing and -swing for swing in swings]
    for ours, theirs, gains in ((first, second, swings), (second, first, mirrored)):
        ours.update(other=theirs["number"], swings=gains, gainers=_gainers(ours, theirs, header))
        ours["stems"] = [stem_of(bot, ours["bots"] + theirs["bots"]) for bot in ours["bots"]]


def _gainers(ours: Json, theirs: Json, header: Header) -> list[str]:
    """Whom a positive swing at our table favours, and whom a negative one."""
    if not (header.schedule and header.against):
        return list(ours["teams"])
    if header.schedule.fixture(ours["number"]).swapped:  # The third bot sits N/S at both tables.
        return [theirs["teams"][1], ours["teams"][1]]
    return [ours["teams"][0], theirs["teams"][0]]


def _back_link(label: str, href: str) -> str:
    return f'<a id="back" target="_top" href="{html.escape(href)}">{html.escape(label)}</a>'


def _to_json(data: Json) -> str:
    """Without a `<`, no text can end the element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _source(name: str) -> str:
    return (files("referee.viewer") / "web" / name).read_text(encoding="utf-8")


@cache
def _joined(page: str, suffix: str) -> str:
    names = (name for name in _PARTS[page] if name.endswith(suffix))
    return "\n".join(_IMPORT.sub("", _source(name)) for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
