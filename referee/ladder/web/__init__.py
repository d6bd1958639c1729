"""A ladder's web site and JSON API."""

from referee.ladder.web.app import create_app

__all__ = ["create_app"]
