"""Add comparisons, forfeits, returning versions and a final's kept result."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with op.batch_alter_table("versions") as table:
        table.add_column(
            sa.Column("set_aside", sa.Boolean(), nullable=False, server_default=sa.false())
        )
        table.add_column(sa.Column("activated_at", sa.Double()))
    with op.batch_alter_table("seasons") as table:
        table.add_column(sa.Column("final_result", sa.JSON(none_as_null=True)))
        table.add_column(sa.Column("figures", sa.JSON(none_as_null=True)))
    with op.batch_alter_table("matches") as table:
        table.add_column(sa.Column("first_forfeits", sa.Integer()))
        table.add_column(sa.Column("second_forfeits", sa.Integer()))
        table.add_column(sa.Column("comparison", sa.JSON(none_as_null=True)))
    _exempt_what_is_there()


def _exempt_what_is_there() -> None:
    """The disk cap counted only records until now, and none may be removed for an upgrade."""
    run = op.get_bind().exec_driver_sql
    if (uploads := run("SELECT sum(size) FROM versions").scalar()) is not None:
        pages = run("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        run(f"PRAGMA user_version = {-(-(uploads + pages.scalar()) // 1024)}")
