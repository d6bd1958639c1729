"""Entering the sample bots. They are copied, so that an upgrade cannot move the rating scale."""

from __future__ import annotations

import shutil

from sqlalchemy.orm import Session

from referee.bots.manifest import MANIFEST
from referee.bots.naming import BUILT_INS, resolve_bots
from referee.ladder.accounts import HOUSE
from referee.ladder.queries import ANCHOR_RATING, is_anchor
from referee.ladder.store.folder import Folder
from referee.ladder.store.tables import Bot, BotKind, Owner, Version, VersionState


def enter_samples(session: Session, folder: Folder) -> None:
    house = Owner(name=HOUSE, name_key=HOUSE)
    for spec in resolve_bots(list(BUILT_INS)):
        assert spec.root
        bot = Bot(owner=house, name=spec.name, name_key=spec.name, kind=BotKind.SAMPLE)
        version = Version(bot=bot, number=1, content_hash=spec.hash, state=VersionState.ACTIVE)
        if is_anchor(version):
            version.rating = version.low = version.high = ANCHOR_RATING
            version.provisional = False
        session.add(version)
        session.flush()
        source = folder.source(version.id)
        for name in spec.files:
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(spec.root / name, source / name)
        manifest = f'name = "{spec.name}"\nrun = "python -m {BUILT_INS[spec.name]}"\n'
        (source / MANIFEST).write_text(manifest, encoding="utf-8")
