"""Draft the migration that brings a ladder's database up to its `tables.py`.

python -m scripts.draft_migration 0004 "Add a column for ..."
"""

from __future__ import annotations

import sqlite3
import sys
from pathlib import Path
from typing import cast

from alembic import command
from sqlalchemy import create_engine

from referee.ladder.store.database import migration_config

_FIRST_RELEASE = Path(__file__).parents[1] / "tests/ladder/stored/first-release/ladder.sql"


def main(revision: str, message: str) -> None:
    config = migration_config()
    with create_engine("sqlite://").begin() as connection:
        cast(sqlite3.Connection, connection.connection.driver_connection).executescript(
            _FIRST_RELEASE.read_text(encoding="utf-8")
        )
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        command.revision(config, message, autogenerate=True, rev_id=revision)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
