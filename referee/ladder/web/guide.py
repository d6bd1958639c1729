"""The pages and downloads with which a newcomer writes and enters a bot."""

from __future__ import annotations

import platform
import threading
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from referee.game.rules_file import house_rules_text, rules_toml
from referee.kits.files import LANGUAGES
from referee.ladder import downloads
from referee.ladder.engine.forfeits import GAMES_TO_FORGIVE
from referee.ladder.web import api_reference, guide_facts
from referee.ladder.web.logins import Visitor
from referee.ladder.web.rendering import render
from referee.ladder.web.site import Name, TheSite
from referee.matches.forfeits import BROKEN_AFTER
from spades_sdk.rules import bid_table
from spades_sdk.scoring import BLIND_NIL_POINTS, NIL_POINTS

router = APIRouter(include_in_schema=False)
# A class arrives all at once. The first visitor fills each cache, and the others wait for it.
_asking, _packing = threading.Lock(), threading.Lock()


@router.get("/enter")
def enter(request: Request, site: TheSite, visitor: Visitor) -> Response:
    with _asking:
        packages, added = guide_facts.python_packages()
        languages = guide_facts.language_problems(site.ladder.settings.sandbox.limits())
    values: dict[str, Any] = {
        "url": site.url(request),
        "bot": downloads.BOT_NAME,
        "first_bot": downloads.FIRST_BOT,
        "wheel": downloads.WHEEL_NAME,
        "languages": languages,
        "python": platform.python_version(),
        "packages": packages,
        "added": added,
        "house_rules": house_rules_text(site.ladder.settings.rules),
    }
    return render(request, visitor, "enter", **values)


@router.get("/guide")
def guide(request: Request, site: TheSite, visitor: Visitor) -> Response:
    rules = site.ladder.settings.rules
    values: dict[str, Any] = {
        "attributes": guide_facts.view_attributes(),
        "rules": rules,
        "rules_file": rules_toml(rules),
        "has_blind_nil": any(bid_table(rules).blind_nil),
        "bot": downloads.BOT_NAME,
        "broken_after": BROKEN_AFTER,
        "games_to_forgive": GAMES_TO_FORGIVE,
        "nil": NIL_POINTS,
        "blind_nil": BLIND_NIL_POINTS,
    }
    return render(request, visitor, "guide", **values)


@router.get("/api")
def api_page(request: Request, site: TheSite, visitor: Visitor) -> Response:
    document = request.app.openapi()
    routes, models = api_reference.routes_of(document), api_reference.models_of(document)
    return render(request, visitor, "api", url=site.url(request), routes=routes, models=models)


@router.get("/downloads/{name}")
def download(name: Name, site: TheSite) -> Response:
    kits = {f"{language}-kit.zip": language for language in LANGUAGES}
    kind = "application/zip"
    if name == f"{downloads.BOT_NAME}.py":
        content, kind = downloads.FIRST_BOT.encode(), "text/x-python"
    elif name == "rules.toml":
        content, kind = rules_toml(site.ladder.settings.rules).encode(), "application/toml"
    elif name in kits:
        content = downloads.kit_zip(kits[name])
    elif name == downloads.WHEEL_NAME:
        with _packing:
            content = downloads.referee_wheel()
    else:
        raise HTTPException(404)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=kind)
