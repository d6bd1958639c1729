"""Index the matches by the time at which they ended."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for columns in ([], ["first_id"], ["second_id"], ["season_id", "kind"]):
        op.create_index(None, "matches", [*columns, "finished_at"])
