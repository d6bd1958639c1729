"""Add each version's strikes and its last forfeit."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("versions", sa.Column("strikes", sa.Double(), nullable=False, server_default="0"))
    op.add_column(
        "versions", sa.Column("last_forfeit", sa.String(), nullable=False, server_default="")
    )
