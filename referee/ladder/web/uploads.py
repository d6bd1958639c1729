"""Taking an upload, from the API or from a form."""

from __future__ import annotations

import tempfile
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.concurrency import run_in_threadpool

from referee.errors import InputError
from referee.ladder import entries
from referee.ladder.errors import ForbiddenError, TooOftenError
from referee.ladder.store.tables import Owner, Version
from referee.ladder.web.site import Site

NO_SANDBOX = (
    "this ladder takes no uploads, because its sandbox does not work; "
    "its host can find out why with referee ladder doctor"
)
_MAX_AT_ONCE = 3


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
            entries.accept_upload, site.ladder, owner, Path(file.name), filename, name or None
        )


def _check(site: Site, owner: Owner) -> None:
    if not site.status.takes_uploads:
        raise ForbiddenError(NO_SANDBOX)
    entries.check_may_upload(site.ladder, owner)
