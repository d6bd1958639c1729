"""The first release's tables. Nothing is upgraded to them: a new ladder's come from `tables.py`."""

revision = "0001"
down_revision = None
