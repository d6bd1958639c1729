"""Putting the routes together."""

from __future__ import annotations

from fastapi import FastAPI

from referee import __version__
from referee.ladder.ladder import Ladder
from referee.ladder.status import ServerStatus
from referee.ladder.web import api, refusals
from referee.ladder.web.guards import MAX_FORM_BYTES, Guards
from referee.ladder.web.site import Site


def create_app(ladder: Ladder, status: ServerStatus) -> FastAPI:
    app = FastAPI(
        title=ladder.settings.title,
        version=__version__,
        openapi_url=f"{api.PREFIX}/openapi.json",
        # These two pages would load scripts from another site.
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = Site(ladder, status)
    app.include_router(api.router)
    refusals.install(app)
    upload = ladder.settings.uploads.max_mb * 2**20
    limits = {f"{api.PREFIX}/versions": upload, "/account/upload": upload + MAX_FORM_BYTES}
    app.add_middleware(Guards, uploads=limits)
    return app
