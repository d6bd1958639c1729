"""Putting the routes together."""

from __future__ import annotations

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from referee import __version__
from referee.ladder.entries.archives import MB
from referee.ladder.ladder import Ladder
from referee.ladder.status import ServerStatus
from referee.ladder.tables.house import House
from referee.ladder.web import account, api, guide, pages, refusals, table_pages
from referee.ladder.web.logins import UPLOAD_PATH
from referee.ladder.web.site import Site
from referee.serving.guards import MAX_FORM_BYTES, Guards


def create_app(ladder: Ladder, status: ServerStatus, house: House | None = None) -> FastAPI:
    app = FastAPI(
        title=ladder.settings.title,
        version=__version__,
        openapi_url=f"{api.PREFIX}/openapi.json",
        # These two pages would load scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    site = app.state.site = Site(ladder, status, house)
    for routes in (api, pages, guide, account, table_pages):
        app.include_router(routes.router)
    if house:
        app.include_router(table_pages.playing_routes(site, house))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    refusals.install(app)
    upload = ladder.settings.uploads.max_mb * MB
    limits = {f"{api.PREFIX}/versions": upload, UPLOAD_PATH: upload + MAX_FORM_BYTES}
    app.add_middleware(Guards, uploads=limits)
    return app
