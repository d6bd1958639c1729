"""Taking a bot through the protocol, step by step."""

from referee.analysis.check.results import Report, Status, Step
from referee.analysis.check.steps import check_bot

__all__ = ["Report", "Status", "Step", "check_bot"]
