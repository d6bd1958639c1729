"""Mark the versions that were active before the time of that was kept."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # Every version that played was timed. A retired one that was not may never have been checked.
    op.execute(
        "UPDATE versions SET activated_at = 0 WHERE activated_at IS NULL AND ("
        "state IN ('active', 'benched', 'superseded') "
        "OR state = 'retired' AND seconds_per_game IS NOT NULL)"
    )
