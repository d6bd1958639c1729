"""Jinja, and the filters that the templates use."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from sqlalchemy.exc import OperationalError

from referee import __version__
from referee.ladder.entries.reviews import why_no_reviews
from referee.ladder.seasons.standings import has_rating
from referee.ladder.state import LadderState, describe_result, ladder_state
from referee.ladder.store.queries import ANCHOR, ANCHOR_RATING
from referee.ladder.store.tables import Owner
from referee.ladder.web import bot_views, charts, logins
from referee.ladder.web.site import Site
from referee.reports.ledger import ledger_rows
from referee.reports.wording import interval_text
from referee.text import count_of

_NOTHING = "\N{EN DASH}"
_SUITS = dict(zip("SHDC", "♠♥♦♣", strict=True))


def render(
    request: Request, visitor: Owner | None, page: str, *, status: int = 200, **values: Any
) -> HTMLResponse:
    site: Site = request.app.state.site
    common = {
        "settings": site.ladder.settings,
        "server": site.status,
        "ladder_state": _state_of(site, page),
        "visitor": visitor,
        "page": page,
        "csrf": logins.form_token(logins.cookie_of(site, request)),
        "error": None,
    }
    return HTMLResponse(_templates.get_template(f"{page}.html").render(common | values), status)


def _state_of(site: Site, page: str) -> LadderState | None:
    try:
        with site.ladder.db.read() as session:
            return ladder_state(session, site.status, settings=site.ladder.settings)
    except (OperationalError, OSError):
        if page == "refusal":  # It may be the page that tells of this very failure.
            return None
        raise


def render_standings(bots: Sequence[object], own: str | None) -> str:
    """Markup, which a template takes as it is. The rows of the owner `own` stand out."""
    parts: Any = _templates.get_template("parts.html").module
    markup: str = parts.standings(bots, own)
    return markup


def bot_url(name: str, version: int | None = None, season: int | None = None) -> str:
    asked = {"version": version, "season": season}
    query = urlencode({key: value for key, value in asked.items() if value})
    return f"/bots/{quote(name, safe='')}" + (f"?{query}" if query else "")


def _figure(value: float | None, pattern: str = ".0f") -> str:
    return _NOTHING if value is None else format(value, pattern).replace("-", "\N{MINUS SIGN}")


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return _NOTHING
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.4g} s"


def _ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    if seconds > 7 * 86_400:
        return f"{moment:%Y-%m-%d}"
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{count_of(int(seconds // size), unit)} ago"
    return "just now"


def _sentence(text: str) -> str:
    """For a refusal. One that begins with a name quotes it, and a file's is no plain word."""
    start = text[:1].upper() if re.match("[a-z]+[ ,;]", text) else text[:1]
    return start + text[1:] + ("" if text.endswith(".") else ".")


def _choice_words(choice: int | str) -> str:
    """A bid or a card as a record spells it, for people: `HT` is the ten of hearts."""
    if isinstance(choice, int):
        return f"a bid of {choice}"
    if len(choice) != 2:
        return choice.replace("_", " ")
    return choice[1].replace("T", "10") + _SUITS[choice[0]]


def _code_spans(text: str) -> Markup:
    """A docstring, with what stands between backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


_templates = Environment(
    loader=PackageLoader("referee.ladder.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    figure=_figure,
    duration=_duration,
    ago=_ago,
    sentence=_sentence,
    moment="{:%Y-%m-%d %H:%M} UTC".format,
    count_of=count_of,
    code_spans=_code_spans,
    shell_word=shlex.quote,
)
_templates.globals.update(
    bot_url=bot_url,
    ledger_rows=ledger_rows,
    rating_axis=charts.rating_axis,
    now=partial(datetime.now, UTC),
    has_rating=has_rating,
    chart_points=bot_views.chart_points,
    state_of_bot=bot_views.bot_state,
    worst_hands_urls=bot_views.worst_hands_urls,
    describe_result=describe_result,
    why_no_reviews=why_no_reviews,
    interval_text=interval_text,
    choice_words=_choice_words,
    anchor=ANCHOR,
    anchor_rating=ANCHOR_RATING,
    release=__version__,
)
