"""A ladder's web site and JSON API."""
