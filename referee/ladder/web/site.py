"""What every route is given: the ladder, the server's status and bounded parameters."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Path, Query, Request

from referee.ladder.ladder import Ladder
from referee.ladder.status import ServerStatus
from referee.ladder.tables.house import House
from referee.ladder.web.records import RecordCopies
from referee.ladder.web.repeated_forms import Answers

MAX_ID = 2**53 - 1
"""The largest number that both SQLite and JSON hold exactly."""


@dataclass(frozen=True)
class Site:
    ladder: Ladder
    status: ServerStatus
    house: House | None = None
    copies: RecordCopies = field(default_factory=RecordCopies)
    answers: Answers = field(default_factory=Answers)
    uploading: Counter[int] = field(default_factory=Counter)
    """Uploads under way, by owner."""

    def url(self, request: Request) -> str:
        """What authors type."""
        return (self.ladder.settings.web.public_url or str(request.base_url)).rstrip("/")

    def is_https(self, request: Request) -> bool:
        public_url = self.ladder.settings.web.public_url
        return request.scope["scheme"] == "https" or public_url.startswith("https:")


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]
Id = Annotated[int, Path(ge=1, le=MAX_ID)]
OptionalId = Annotated[int | None, Query(ge=1, le=MAX_ID)]
Name = Annotated[str, Path(max_length=200)]
