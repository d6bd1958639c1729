"""The database's tables. A change here needs a migration in `migrations/versions`.

Times are seconds since the epoch. Rows of owners, bots, versions and matches are never deleted.
"""

from __future__ import annotations

import time
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import JSON, Enum, ForeignKey, Index, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


class BotKind(StrEnum):
    HOSTED = "hosted"
    SAMPLE = "sample"
    REMOTE = "remote"


class VersionState(StrEnum):
    PENDING = "pending"
    """Waiting for its build and its check."""
    FAILED = "failed"
    ACTIVE = "active"
    BENCHED = "benched"
    SUPERSEDED = "superseded"
    RETIRED = "retired"


class MatchKind(StrEnum):
    LADDER = "ladder"
    CHALLENGE = "challenge"
    FINAL = "final"
    COMPARISON = "comparison"
    """Hand pairs between a new version, which is the first, and the one that it replaced.

    It has a challenger if its owner asked to play on.
    """


class MatchState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    VOID = "void"
    """Given up. It counts for nothing."""


class JobKind(StrEnum):
    REVIEW = "review"
    """A coach's opinion of one version's play in a match. For that version's owner only."""
    AUDIT = "audit"
    """What it finds is added to the version's `Audit`, so its result only counts its `games`."""


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    """Never stored: only the server knows it, so a job that is cut short is simply waiting."""
    DONE = "done"
    FAILED = "failed"


def _by_value(kind: type[StrEnum]) -> Enum:
    return Enum(kind, native_enum=False, length=16, values_callable=lambda kind: [*map(str, kind)])


class Table(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(column_0_N_label)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        dict[str, Any]: JSON(none_as_null=True),
        list[int]: JSON(none_as_null=True),
        **{
            kind: _by_value(kind)
            for kind in (BotKind, VersionState, MatchKind, MatchState, JobKind, JobState)
        },
    }


class Owner(Table):
    __tablename__ = "owners"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    """See `names.name_key`."""
    token_hash: Mapped[str | None] = mapped_column(unique=True)
    """`None` once revoked, and for the owner of the sample bots."""
    created_at: Mapped[float] = mapped_column(default=time.time)


class Login(Table):
    """A browser that has signed in. Revoking the owner's token deletes it."""

    __tablename__ = "logins"

    cookie_hash: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("owners.id"), index=True)
    created_at: Mapped[float] = mapped_column(default=time.time)

    owner: Mapped[Owner] = relationship()


class Bot(Table):
    __tablename__ = "bots"

    id: Mapped[int] = mapped_column(primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("owners.id"), index=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[BotKind]
    token_hash: Mapped[str | None] = mapped_column(unique=True)
    """What a remote bot dials in with."""
    online: Mapped[bool] = mapped_column(default=False)
    """Whether a remote bot has a stream open now."""
    created_at: Mapped[float] = mapped_column(default=time.time)

    owner: Mapped[Owner] = relationship(lazy="joined")


class Version(Table):
    """One upload, whose files never change. At most one of a bot's is entered."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    """From 1, within its bot."""
    content_hash: Mapped[str] = mapped_column(default="")
    size: Mapped[int] = mapped_column(default=0)
    """Bytes, unpacked."""
    state: Mapped[VersionState] = mapped_column(index=True)
    reason: Mapped[str] = mapped_column(default="")
    """Why it failed, was benched or was not entered. For its owner only."""
    last_forfeit: Mapped[str] = mapped_column(default="")
    """The last match in which it forfeited, and the error. For its owner only."""
    strikes: Mapped[float] = mapped_column(default=0.0)
    """Its forfeits since it became active, less those that its other games have made up for."""
    set_aside: Mapped[bool] = mapped_column(default=False)
    """It is benched, and another version stands for its bot."""
    created_at: Mapped[float] = mapped_column(default=time.time)
    activated_at: Mapped[float | None]
    """When it last became active; 0 if that time was not kept."""

    # The rest is of the current season.
    rating: Mapped[float | None]
    low: Mapped[float | None]
    high: Mapped[float | None]
    provisional: Mapped[bool] = mapped_column(default=True)
    games: Mapped[int] = mapped_column(default=0)
    """Those that count for its rating."""
    scouting: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """`Scouting.to_json()`, with a profile and its `ledger` under its `label`."""
    seconds_per_game: Mapped[float | None]
    """Its own thinking time, as a running mean."""
    forfeit_streak: Mapped[int] = mapped_column(default=0)
    """How many of its latest games it forfeited in a row."""

    bot: Mapped[Bot] = relationship(lazy="joined")

    @property
    def label(self) -> str:
        """Its name in records."""
        return f"{self.bot.name} v{self.number}"

    def names(self) -> dict[str, Any]:
        """How the API and a season's tables say which version is meant."""
        bot = self.bot
        return {"id": self.id, "name": bot.name, "version": self.number, "owner": bot.owner.name}


class UploadAttempt(Table):
    """An upload of the last hour, accepted or not, for the limit on their rate."""

    __tablename__ = "upload_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("owners.id"), index=True)
    created_at: Mapped[float] = mapped_column(default=time.time)


class Season(Table):
    """The newest is the current one."""

    __tablename__ = "seasons"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(default="")
    started_at: Mapped[float] = mapped_column(default=time.time)
    paused: Mapped[bool] = mapped_column(default=False)
    """No match starts. Uploads are still checked."""
    conditions: Mapped[dict[str, Any] | None]
    """The `rules` and the `partner` of its games. Earlier releases kept none."""
    entries_close_at: Mapped[float | None]
    final_started_at: Mapped[float | None]
    """From then on, no ladder match is scheduled."""
    final_result: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """The final's table, kept from the moment that it was finished."""
    archived_at: Mapped[float | None]
    standings: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """The leaderboard and the final's table, as they stood when it was archived."""
    figures: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """By version's id, its rating, chart and scouting then. The first release kept none."""

    @property
    def title(self) -> str:
        return self.name or f"Season {self.id}"

    @property
    def partner(self) -> str | None:
        """The sample bot that every bot plays beside."""
        return (self.conditions or {}).get("partner") or None


class Match(Table):
    __tablename__ = "matches"
    __table_args__ = (
        Index(None, "state", "id"),
        Index(None, "finished_at"),
        Index(None, "first_id", "finished_at"),
        Index(None, "second_id", "finished_at"),
        Index(None, "season_id", "kind", "finished_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    season_id: Mapped[int] = mapped_column(ForeignKey("seasons.id"))
    first_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    second_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    kind: Mapped[MatchKind] = mapped_column(index=True)
    rated: Mapped[bool]
    challenger_id: Mapped[int | None] = mapped_column(ForeignKey("owners.id"))
    games: Mapped[int]
    key: Mapped[str]
    """The record's seed. Secret until the match is done."""
    key_hash: Mapped[str]
    state: Mapped[MatchState] = mapped_column(default=MatchState.QUEUED)
    attempts: Mapped[int] = mapped_column(default=0)
    note: Mapped[str] = mapped_column(default="")
    """Why it is void or was cut short. Public, so it quotes no bot's log."""
    created_at: Mapped[float] = mapped_column(default=time.time)
    started_at: Mapped[float | None]
    finished_at: Mapped[float | None]
    first_wins: Mapped[int] = mapped_column(default=0)
    second_wins: Mapped[int] = mapped_column(default=0)
    first_forfeits: Mapped[int | None]
    second_forfeits: Mapped[int | None]
    """The games that each lost by forfeit, if that is known."""
    comparison: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """What a comparison has found, in this round and those before. It outlasts the record."""
    pair_counts: Mapped[list[int] | None]
    """How many pairs the first scored 0, 1/4, 1/2, 3/4 and 1 in."""
    stored_bytes: Mapped[int] = mapped_column(default=0)
    """Of its record, its logs and its jobs' files; 0 once they are removed to save disk."""

    first: Mapped[Version] = relationship(foreign_keys=[first_id])
    second: Mapped[Version] = relationship(foreign_keys=[second_id])


class Job(Table):
    """Work on a version's play in a finished match, done in the background."""

    __tablename__ = "jobs"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[JobKind]
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), index=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    state: Mapped[JobState] = mapped_column(default=JobState.WAITING, index=True)
    reason: Mapped[str] = mapped_column(default="")
    """Why it failed."""
    result: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """What it found, in brief. It outlasts the match's files, among which is the rest."""
    created_at: Mapped[float] = mapped_column(default=time.time)

    version: Mapped[Version] = relationship(lazy="joined")


class Audit(Table):
    """What a version's audits have found this season. One that failed outlasts the season."""

    __tablename__ = "audits"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    evidence: Mapped[dict[str, Any]]
    """`Evidence.to_json()`. An example's `source` is its match's id."""
    final_evidence: Mapped[dict[str, Any] | None]
    """The part from the final, which a long and honest past must not outweigh."""
    has_failed: Mapped[bool] = mapped_column(default=False)
    problem: Mapped[str] = mapped_column(default="")
    """Why its latest audit could not clear it. For its owner and the host."""

    version: Mapped[Version] = relationship(lazy="joined")


class Pairing(Table):
    """The sum of this season's rated matches between two versions; `first_id < second_id`."""

    __tablename__ = "pairings"

    first_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    second_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True, index=True)
    # Pairs by the first's half-points out of four.
    scored_0: Mapped[int] = mapped_column(default=0)
    scored_1: Mapped[int] = mapped_column(default=0)
    scored_2: Mapped[int] = mapped_column(default=0)
    scored_3: Mapped[int] = mapped_column(default=0)
    scored_4: Mapped[int] = mapped_column(default=0)

    @property
    def counts(self) -> list[int]:
        return [self.scored_0, self.scored_1, self.scored_2, self.scored_3, self.scored_4]

    def add(self, counts: list[int]) -> None:
        for points, count in enumerate(counts):
            setattr(self, f"scored_{points}", (getattr(self, f"scored_{points}") or 0) + count)


class RatingPoint(Table):
    """A point on a version's chart."""

    __tablename__ = "rating_points"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    games: Mapped[int] = mapped_column(primary_key=True)
    rating: Mapped[float]
    low: Mapped[float]
    high: Mapped[float]
    created_at: Mapped[float] = mapped_column(default=time.time)
