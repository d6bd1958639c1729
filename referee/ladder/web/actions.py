"""What the API and the pages both do for an owner, such as taking an upload."""

from __future__ import annotations

import math
import tempfile
import time
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.concurrency import run_in_threadpool

from referee.errors import ForbiddenError, InputError, TooOftenError
from referee.ladder.entries import arrivals, intake
from referee.ladder.entries.names import ladder_name
from referee.ladder.state import ladder_state
from referee.ladder.store import queries
from referee.ladder.store.tables import Owner
from referee.ladder.web import bot_views, models
from referee.ladder.web.site import Site
from referee.submit.wheels import this_python

UNKNOWN_TOKEN = "this token is unknown or was revoked; ask the host for a new one"
_MAX_AT_ONCE = 3


def describe_owner(site: Site, owner: Owner) -> models.Me:
    why_not = why_no_upload(site, owner)
    limits = models.UploadLimits.model_validate(site.ladder.settings.uploads, from_attributes=True)
    python = models.Python.model_validate(this_python(), from_attributes=True)
    with site.ladder.db.read() as session:
        bots = bot_views.own_bots(session, owner)
    return models.Me(
        name=owner.name,
        may_upload=not why_not,
        why_not=why_not,
        limits=limits,
        python=python,
        bots=bots,
    )


def register_remote(
    site: Site, owner: Owner, name: str, arrived_at: float, seen_at: float = math.inf
) -> models.RemoteBot:
    if site.status.remote_address is None:
        raise ForbiddenError(
            "this ladder takes no remote bots; its host can set [remote] port in ladder.toml"
        )
    token = intake.register_remote(site.ladder, owner, name, arrived_at=arrived_at, seen_at=seen_at)
    with site.ladder.db.read() as session:
        bot = queries.find_bot(session, ladder_name(session, owner, name))
        version = bot_views.numbered_version(session, bot, None)
    return models.RemoteBot(
        name=version.bot.name,
        version=version.number,
        token=token,
        address=site.status.remote_address,
    )


def why_no_upload(site: Site, owner: Owner) -> str | None:
    try:
        _check(site, owner)
    except InputError as error:
        return str(error)
    return None


@asynccontextmanager
async def upload_slot(site: Site, owner: Owner, arrived_at: float) -> AsyncIterator[None]:
    """Refuses before the body is read. The hourly limit sees only uploads that have ended."""
    with arrivals.under_way(site.ladder):
        await run_in_threadpool(_check, site, owner, arrived_at)
        if site.uploading[owner.id] >= _MAX_AT_ONCE:
            raise TooOftenError(
                f"{_MAX_AT_ONCE} uploads of yours are under way; wait for one to end"
            )
        site.uploading[owner.id] += 1
        try:
            yield
        finally:
            site.uploading[owner.id] -= 1


async def accept(
    site: Site,
    owner: Owner,
    chunks: AsyncIterable[bytes],
    filename: str,
    name: str | None,
    arrived_at: float,
    *,
    is_new_bot: bool = False,
) -> models.UploadedVersion:
    with tempfile.NamedTemporaryFile(dir=site.ladder.folder.scratch, prefix="upload-") as file:
        async for chunk in chunks:
            await run_in_threadpool(file.write, chunk)
        file.flush()
        received_at = time.time()
        version = await run_in_threadpool(
            intake.accept_upload,
            site.ladder,
            owner,
            Path(file.name),
            filename,
            name,
            arrival=(arrived_at, received_at),
            is_new_bot=is_new_bot,
        )
    return await run_in_threadpool(_uploaded, site, owner, version.id, received_at)


def _uploaded(
    site: Site, owner: Owner, version_id: int, received_at: float
) -> models.UploadedVersion:
    with site.ladder.db.read() as session:
        version = queries.find_version(session, version_id)
        fields = dict(bot_views.version_info(version, owner))
    return models.UploadedVersion(**fields, unchanged=version.created_at < received_at)


def _check(site: Site, owner: Owner, arrived_at: float | None = None) -> None:
    with site.ladder.db.read() as session:
        state = ladder_state(session, site.status, arrived_at, settings=site.ladder.settings)
    if state.why_no_upload:
        raise ForbiddenError(state.why_no_upload)
    intake.check_may_upload(site.ladder, owner, arrived_at)
