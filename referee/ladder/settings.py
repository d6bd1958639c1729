"""A ladder's `ladder.toml`. The template beside this file holds the defaults."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from referee.errors import InputError
from referee.game.rules_file import parse_rules
from referee.sandbox.limits import Limits
from referee.seats.clock import TimeControl
from referee.text import read_toml, suggestion
from referee.validation import ShapeError, checked, wanted
from spades_sdk import Rules

TEMPLATE = Path(__file__).with_name("ladder.toml")
USUAL_GAMES = 20
SAMPLES = ("random", "mason", "charlie")

_PUBLIC_URL = (
    'an address like "https://spades.example.org" '
    "(a ladder needs a host name or a port of its own, and cannot live under a path)"
)
_EVEN_GAMES = "an even number from 2 to 1,000"
_PARTNER = f'one of the sample bots ({", ".join(SAMPLES)}) in quotes, or "" for none'

Port = Annotated[int, Field(ge=0, le=65535)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
SomeSeconds = Annotated[float, Field(ge=0.001, le=86_400)]


class _Section(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)


class WebSettings(_Section):
    host: Annotated[str, Field(min_length=1)]
    port: Port
    public_url: Annotated[str, Field(pattern=r"^(https?://[^/?#\s]+/?)?$"), wanted(_PUBLIC_URL)]
    tables: Annotated[int, Field(ge=0, le=20)]


class MatchSettings(_Section):
    games: Annotated[int, Field(ge=2, le=1000, multiple_of=2), wanted(_EVEN_GAMES)]
    quick_games: Annotated[int, Field(ge=0, le=1000, multiple_of=2)]
    move_time: SomeSeconds
    time_bank: Seconds
    startup_time: SomeSeconds
    at_once: Annotated[int, Field(ge=0, le=1024)]
    rest_seconds: Seconds
    partner: Annotated[
        str,
        Field(pattern=f"^({'|'.join(SAMPLES)})?$"),
        BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name),
        wanted(_PARTNER),
    ]

    @property
    def most_games(self) -> int:
        """In a match of quick bots. A host who lowered `games` wants short matches for all."""
        return self.games if self.games < USUAL_GAMES else max(self.games, self.quick_games)

    @property
    def clock(self) -> TimeControl:
        return TimeControl(self.move_time, self.time_bank)


class UploadSettings(_Section):
    max_mb: Count
    max_unpacked_mb: Count
    max_files: Count
    per_hour: Count
    bots_per_owner: Count
    challenges_per_hour: Count
    reviews_per_hour: Annotated[int, Field(ge=0, le=10**9)]


class SandboxSettings(_Section):
    memory_mb: Count
    processes: Count
    scratch_mb: Count
    build_memory_mb: Count
    build_disk_mb: Count
    build_seconds: SomeSeconds
    extra_paths: list[str]

    def limits(self, *hidden: Path) -> Limits:
        table = {**self.model_dump(), "extra_paths": tuple(self.extra_paths)}
        return Limits(**table, hidden=tuple(map(str, hidden)))


class RemoteSettings(_Section):
    port: Port
    host: Annotated[str, Field(min_length=1)]
    public_address: str
    certificate: str
    private_key: str


class DiskSettings(_Section):
    max_mb: Count


class Settings(_Section):
    title: Annotated[str, Field(min_length=1, max_length=80)]
    web: WebSettings
    matches: MatchSettings
    rules: Rules
    uploads: UploadSettings
    sandbox: SandboxSettings
    remote: RemoteSettings
    disk: DiskSettings


def load_settings(path: Path) -> Settings:
    defaults = tomllib.loads(TEMPLATE.read_text(encoding="utf-8"))
    table = _merged(defaults, read_toml(path), f"{path}: ")
    table["rules"] = parse_rules(table["rules"], f"{path}: [rules]")
    try:
        return checked(Settings, table)
    except ShapeError as error:
        raise InputError(f"{path}: {error}") from None


def _merged(defaults: dict[str, Any], given: dict[str, Any], where: str) -> dict[str, Any]:
    table = dict(defaults)
    for typed, value in given.items():
        key = typed.lower()
        if key not in defaults:
            raise InputError(f"{where}unknown key {typed!r}; {suggestion(key, defaults)}")
        if not isinstance(defaults[key], dict):
            table[key] = value
        elif not isinstance(value, dict):
            raise InputError(f"{where}{key} must be a section: [{key}]")
        elif key == "rules":
            table[key] = {name.lower(): rule for name, rule in value.items()}
        else:
            table[key] = _merged(defaults[key], value, f"{where}[{key}]: ")
    return table
