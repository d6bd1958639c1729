"""A ladder's sample bots. They are copies, so that an upgrade cannot move the rating scale."""

from __future__ import annotations

import shutil

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.bots.manifest import MANIFEST
from referee.bots.naming import resolve_bots
from referee.bots.spec import BUILT_INS, BotSpec
from referee.files import is_file, written_whole
from referee.ladder.settings import SAMPLES
from referee.ladder.store.folder import Folder
from referee.ladder.store.queries import ANCHOR_RATING, is_anchor
from referee.ladder.store.tables import Bot, BotKind, Owner, Version, VersionState


def enter_samples(session: Session, folder: Folder, owner: str) -> None:
    house = Owner(name=owner, name_key=owner)
    for spec in resolve_bots(SAMPLES):
        bot = Bot(owner=house, name=spec.name, name_key=spec.name, kind=BotKind.SAMPLE)
        version = Version(bot=bot, number=1, content_hash=spec.hash, state=VersionState.ACTIVE)
        if is_anchor(version):
            version.rating = version.low = version.high = ANCHOR_RATING
            version.provisional = False
        session.add(version)
        session.flush()
        _copy(spec, folder, version.id)


def renew_samples(session: Session, folder: Folder) -> None:
    """One that has kept its hash makes the same moves, and may since have learned new rules."""
    today = {spec.hash: spec for spec in resolve_bots(SAMPLES)}
    for version in session.scalars(select(Version).join(Bot).where(Bot.kind == BotKind.SAMPLE)):
        if spec := today.get(version.content_hash):
            _copy(spec, folder, version.id)


def _copy(spec: BotSpec, folder: Folder, version: int) -> None:
    files = {name: (spec.home / name).read_bytes() for name in spec.files}
    files[MANIFEST] = f'name = "{spec.name}"\nrun = "python -m {BUILT_INS[spec.name]}"\n'.encode()
    for name, data in files.items():
        path = folder.source(version) / name
        if not is_file(path) or path.read_bytes() != data:
            shutil.rmtree(folder.built(version), ignore_errors=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(path) as file:
                file.write(data)
