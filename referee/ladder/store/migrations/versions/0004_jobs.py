"""Add background jobs, audits, and each season's conditions."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("seasons", sa.Column("conditions", sa.JSON()))
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column(
            "match_id", sa.Integer(), sa.ForeignKey("matches.id"), nullable=False, index=True
        ),
        sa.Column(
            "version_id", sa.Integer(), sa.ForeignKey("versions.id"), nullable=False, index=True
        ),
        sa.Column("state", sa.String(16), nullable=False, index=True),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("result", sa.JSON()),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "audits",
        sa.Column("version_id", sa.Integer(), sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("final_evidence", sa.JSON()),
        sa.Column("has_failed", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.String(), nullable=False),
    )
