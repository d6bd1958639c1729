"""Lists of matches: their order, their pages and their filters."""

import html
import random
import re
from datetime import datetime

import pytest
from sqlalchemy import event, insert

from referee.ladder.store.tables import Match, MatchKind, Season
from tests.ladder.engine_rows import MASON, RANDOM, add_version
from tests.ladder.web_support import text_of, web_fixture  # noqa: F401

pytestmark = pytest.mark.slow

CHARLIE = 3


def add_matches(web, count):
    """Rows of two seasons, which end in no order and often at one moment. The last few wait."""
    rng, amber = random.Random(1), [add_version(web.ladder, "amber", "retired") for _ in range(2)]
    rows = []
    for id in range(1, count + 1):
        first, second = rng.sample([RANDOM, MASON, CHARLIE, *amber], 2)
        state = rng.choice(["done", "void", "queued"] if id > count - 120 else ["done"])
        rows.append(
            {"id": id, "season_id": 1 + (id > count / 2), "first_id": first, "second_id": second}
            | {"kind": rng.choice(list(MatchKind)), "state": state, "rated": False, "games": 2}
            | {"finished_at": None if state == "queued" else 1e9 + id // 9 + rng.randrange(9)}
            | {"key": "", "key_hash": ""}
        )
    with web.ladder.db.write() as session:
        session.add(Season())
        session.flush()
        session.execute(insert(Match), rows)
    return sorted(rows, key=lambda row: (row["finished_at"] or 2e9, row["id"]), reverse=True), amber


def listed(web, path):
    """The matches on a page, and on those that Older leads to."""
    page = web.client.get(path).text
    older = re.search('rel="next" href="([^"]+)"', page)
    ids = [int(id) for id in re.findall(r'class="id" href="/matches/(\d+)"', page)]
    return ids + (listed(web, html.unescape(older[1])) if older else [])


def paged(web, query, before=""):
    page = web.client.get(f"/api/v1/matches?limit=70{query}{before}").json()
    rest = paged(web, query, f"&before={page['next_before']}") if page["next_before"] else []
    return [match["id"] for match in page["matches"]] + rest


def test_matches_go_by_when_they_ended_and_the_apis_by_number_unless_asked(web):
    rows, _ = add_matches(web, 150)
    by_time = [row["id"] for row in rows]
    assert listed(web, "/matches") == paged(web, "&order=time") == by_time
    assert paged(web, "") == list(range(150, 0, -1))
    masons = [row["id"] for row in rows if MASON in (row["first_id"], row["second_id"])]
    assert listed(web, "/bots/mason") == masons[:8]


def test_the_last_match_is_the_last_that_was_played_to_its_end(web):
    for state, moment in (("done", 2e9), ("done", 1e9), ("void", 3e9), ("running", None)):
        web.change(Match, web.queue("mason", "random").id, state=state, finished_at=moment)
    last = web.client.get("/api/v1/health").json()["last_match_at"]
    assert datetime.fromisoformat(last).timestamp() == 2e9


def test_filters_are_in_the_address_and_hold_from_page_to_page(web):
    rows, amber = add_matches(web, 150)
    for bot, kind, season in [
        (" AMBER", "", ""),
        ("", "ladder", ""),
        ("", "", 1),
        ("", "final", 2),
        ("amber", "challenge", 2),
    ]:
        assert listed(web, f"/matches?bot={bot}&kind={kind}&season={season}") == [
            row["id"]
            for row in rows
            if (not bot or {row["first_id"], row["second_id"]} & {*amber})
            and kind in ("", row["kind"])
            and season in ("", row["season_id"])
        ]
    assert "no bot on this ladder is named '<b>'" in text_of(web.client, "/matches?bot=<b>").lower()
    for query in ("bot=x", "season=3", "season=0", f"season={10**30}", "kind=x"):
        assert web.client.get(f"/matches?{query}").status_code == 404


def test_no_list_reads_more_than_a_few_pages_of_matches(web):
    add_matches(web, 10_000)
    engine, steps = web.ladder.db.engine, []
    event.listen(
        engine, "checkout", lambda link, *_: link.set_progress_handler(lambda: steps.append(1), 100)
    )
    filters = ["", "bot=amber", "version_id=2", "kind=final", "season=1", "season=1&kind=final"]
    filters += ["bot=amber&season=2&kind=final"]
    paths = [f"/matches?{query}{page}" for query in filters for page in ("", "&before=7000")]
    for path in (*paths, "/health", "/api/v1/matches?version_id=2&before=7000"):
        steps.clear()
        assert web.client.get(path).status_code == 200
        assert 0 < 100 * len(steps) < 20_000, path  # Reading every row takes over 30,000.
