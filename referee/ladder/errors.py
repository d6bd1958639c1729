"""Refusals that the web site tells apart. Any other `InputError` is plain bad input."""

from referee.errors import InputError


class NotFoundError(InputError):
    """There is no such owner, bot, version or match."""


class ForbiddenError(InputError):
    """A bot or a log belongs to somebody else, or the ladder is not taking this request now."""


class TooLargeError(InputError):
    """An upload is past a limit on its size."""


class TooOftenError(InputError):
    """The same request will be taken later."""
