"""Errors that the user is meant to read. Each names the cause and, where it can, the fix."""


class RefereeError(Exception):
    """The work failed: a bot never started, a record is wrong, the disk is full."""

    exit_status = 1


class InputError(RefereeError):
    """The user's arguments or files cannot be used."""

    exit_status = 2


class BuildError(RefereeError):
    """A bot's build failed or broke a limit."""

    bot = ""
    """Its name, where the caller cannot tell which of several it was."""


class NotFoundError(InputError):
    """There is no such owner, bot, version or match."""


class ForbiddenError(InputError):
    """A bot or a log belongs to somebody else, or the ladder is not taking this request now."""


class TooLargeError(InputError):
    """An upload is past a limit on its size."""


class TooOftenError(InputError):
    """The same request will be taken later."""
