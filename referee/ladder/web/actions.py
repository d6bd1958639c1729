"""What the API and the pages both do for an owner."""

from __future__ import annotations

from referee.ladder import entries, queries
from referee.ladder.errors import ForbiddenError
from referee.ladder.store.tables import Owner
from referee.ladder.web import bot_views, models, uploads
from referee.ladder.web.site import Site

UNKNOWN_TOKEN = "this token is unknown or was revoked; ask the host for a new one"


def describe_owner(site: Site, owner: Owner) -> models.Me:
    why_not = uploads.why_no_upload(site, owner)
    limits = models.Limits.model_validate(site.ladder.settings.uploads, from_attributes=True)
    with site.ladder.db.read() as session:
        bots = bot_views.own_bots(session, owner)
    return models.Me(
        name=owner.name, may_upload=not why_not, why_not=why_not, limits=limits, bots=bots
    )


def register_remote(site: Site, owner: Owner, name: str) -> models.RemoteBot:
    if site.status.remote_address is None:
        raise ForbiddenError(
            "this ladder takes no remote bots; its host can set [remote] port in ladder.toml"
        )
    token = entries.register_remote(site.ladder, owner, name)
    with site.ladder.db.read() as session:
        version = bot_views.numbered_version(session, queries.find_bot(session, name), None)
    return models.RemoteBot(
        name=version.bot.name,
        version=version.number,
        token=token,
        address=site.status.remote_address,
    )
