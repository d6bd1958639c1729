"""Taking a bot through the protocol, step by step."""

from referee.check.results import Report, Status, Step
from referee.check.steps import check_bot

__all__ = ["Report", "Status", "Step", "check_bot"]
