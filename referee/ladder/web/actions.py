"""What the API and the pages both do for an owner, such as taking an upload."""

from __future__ import annotations

import tempfile
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.concurrency import run_in_threadpool

from referee.errors import ForbiddenError, InputError, TooOftenError
from referee.ladder.entries import intake
from referee.ladder.state import ladder_state
from referee.ladder.store import queries
from referee.ladder.store.tables import Owner, Version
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


def register_remote(site: Site, owner: Owner, name: str) -> models.RemoteBot:
    if site.status.remote_address is None:
        raise ForbiddenError(
            "this ladder takes no remote bots; its host can set [remote] port in ladder.toml"
        )
    token = intake.register_remote(site.ladder, owner, name)
    with site.ladder.db.read() as session:
        version = bot_views.numbered_version(session, queries.find_bot(session, name), None)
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
async def upload_slot(site: Site, owner: Owner) -> AsyncIterator[None]:
    """Refuses before the body is read. The hourly limit sees only uploads that have ended."""
    await run_in_threadpool(_check, site, owner)
    if site.uploading[owner.id] >= _MAX_AT_ONCE:
        raise TooOftenError(f"{_MAX_AT_ONCE} uploads of yours are under way; wait for one to end")
    site.uploading[owner.id] += 1
    try:
        yield
    finally:
        site.uploading[owner.id] -= 1


async def accept(
    site: Site, owner: Owner, chunks: AsyncIterable[bytes], filename: str, name: str | None
) -> Version:
    with tempfile.NamedTemporaryFile(dir=site.ladder.folder.scratch, prefix="upload-") as file:
        async for chunk in chunks:
            await run_in_threadpool(file.write, chunk)
        file.flush()
        return await run_in_threadpool(
            intake.accept_upload, site.ladder, owner, Path(file.name), filename, name or None
        )


def _check(site: Site, owner: Owner) -> None:
    with site.ladder.db.read() as session:
        if why := ladder_state(session, site.status, settings=site.ladder.settings).why_no_upload:
            raise ForbiddenError(why)
    intake.check_may_upload(site.ladder, owner)
