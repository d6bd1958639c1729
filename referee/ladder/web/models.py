"""The API's requests and responses. The pages show the same objects."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from referee.ladder.state import Phase
from referee.ladder.store.tables import BotKind, JobState, MatchKind, MatchState, VersionState

ShortText = Annotated[str, Field(max_length=200)]


class _Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Refusal(_Model):
    """The status is 400 or 422 for bad input, and 401 for a missing, unknown or revoked token.

    403 means that it is somebody else's, or that the ladder takes no entries now. 404 means that
    there is no such thing, or that the record or log was removed to save disk. 408 means that the
    body stopped arriving for a minute, and 413 that it is too large. 429 means that you are past
    an hourly limit, or have three uploads under way. 503 means that the host's disk is failing, or
    that eight different replays and downloads are waiting already.
    """

    detail: str
    """The cause and, where there is one, the fix."""


class VersionName(_Model):
    id: int
    """The version's id, unique on the ladder."""
    name: str
    version: int
    """From 1, within its bot."""
    owner: str


class Entry(VersionName):
    rating: float | None
    """Null until it is first fitted. While `games` is 0, it is only a first guess."""
    low: float | None
    """Of the 95% interval."""
    high: float | None
    games: int
    """Rated games of this season."""
    state: VersionState
    kind: BotKind
    provisional: bool
    anchor: bool
    """Its rating is fixed."""
    online: bool | None
    """Null unless it is remote."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def auditable(self) -> bool:
        """False for a remote bot: the ladder cannot check that it knows only its view."""
        return self.kind is not BotKind.REMOTE


class RankedEntry(Entry):
    rank: int | None
    """Null without a rated game."""


class Leaderboard(_Model):
    bots: list[RankedEntry]
    """Best first."""


class VersionInfo(Entry):
    created_at: datetime
    reason: str | None
    """Why it failed, was benched or was not entered. Null for all but its owner."""
    last_forfeit: str | None
    """The last match in which it forfeited, and the error. Null for all but its owner."""


class UploadedVersion(VersionInfo):
    unchanged: bool
    """The bot's newest version has these very files, so this is that one."""


class RatingPoint(_Model):
    games: int
    rating: float
    low: float
    high: float


class HeadToHead(_Model):
    opponent: VersionName
    games: int
    score: float
    """The share of the games won; a draw is half a win."""
    counted: bool
    """False against a remote bot: those games rate only the remote bot."""


class WorstHand(_Model):
    game: int
    hand: int
    points: float
    """What the new version lost on this deal, over both tables."""


class Comparison(_Model):
    match_id: int
    """The last of its matches, which has the `worst_hands`."""
    state: MatchState
    against: int
    """The number of the version that this one replaced."""
    games: int
    """Of all its matches."""
    rounds: int
    """Its matches. After the first, the interval of `elo` is 99.7% and not 95%."""
    may_play_on: bool
    why_not: str | None
    """Why its owner cannot play on. Null for anybody else."""
    has_record: bool
    verdict: (
        Literal["better", "worse", "too_close", "identical", "too_few_games", "forfeits"] | None
    ) = None
    """Null until the match is done."""
    sentence: str
    elo: dict[str, float | None] | None = None
    """`value`, `low` and `high`, each null if unbounded. Only with the first three verdicts."""
    ledger: list[dict[str, Any]] = []
    largest_gap: dict[str, Any] | None = None
    worst_hands: list[WorstHand] = []


class AuditResult(_Model):
    """The fields are those of `referee audit --json`. An example's `source` is a match's id."""

    games: int
    hands: int
    gain: dict[str, float | None]
    verdict: Literal["hidden_information"] | None
    problem: str | None
    """Why its latest audit could not clear it."""
    examples: list[dict[str, Any]]


class VersionDetail(VersionInfo):
    log: str | None
    """The end of the output of its build and its check. Null for all but its owner."""
    history: list[RatingPoint]
    scouting: dict[str, Any] | None
    """As in `referee stats --json`."""
    ledger: list[dict[str, Any]]
    """Its points per hand by source, then its opponents'."""
    largest_gap: dict[str, Any] | None
    ledger_hands: int
    """Fewer than its hands if some were played before the ladder kept a ledger."""
    head_to_head: list[HeadToHead]
    comparison: Comparison | None
    """With the active version that its upload replaced, if there was one."""
    audit: AuditResult | None = None
    """For its owner only, and only if it failed an audit or one could not clear it."""


class BotInfo(_Model):
    name: str
    owner: str
    kind: BotKind
    versions: list[VersionInfo]
    """The newest 100, newest first."""
    entered: VersionInfo | None
    """The version that stands for it on the leaderboard."""


class UploadLimits(_Model):
    max_mb: int
    max_unpacked_mb: int
    max_files: int


class Python(_Model):
    version: str
    platforms: list[str]


class Me(_Model):
    name: str
    may_upload: bool
    why_not: str | None
    limits: UploadLimits
    python: Python
    bots: list[BotInfo]


class Side(VersionName):
    wins: int
    forfeits: int | None
    """The games that it lost by forfeit. Null if they were not counted."""


class MatchInfo(_Model):
    id: int
    season: int
    kind: MatchKind
    rated: bool
    state: MatchState
    first: Side
    second: Side
    games: int
    games_played: int
    key_hash: str
    """SHA-256, in hex, of `spades-key:` and the key."""
    key: str | None
    """The record's seed. Null until the match is done."""
    note: str
    """Why it is void, or who dropped out."""
    has_record: bool
    created_at: datetime
    finished_at: datetime | None


class MatchPage(_Model):
    matches: list[MatchInfo]
    next_before: int | None
    """Pass it as `before` for the next page. Null on the last."""


class ReviewResult(_Model):
    """The fields are those of `referee review --json`."""

    coach: str
    games: int
    """Of a long match, only the first are reviewed."""
    hands: int
    decisions: int
    loss_per_hand: dict[str, float | None]
    """In points: `value`, and the `low` and `high` of its 95% interval, each null if unknown."""
    kinds: dict[str, Any]
    habits: list[dict[str, Any]]
    mistakes: list[dict[str, Any]]
    """The worst ten."""


class Review(_Model):
    match_id: int
    bot: VersionName
    state: JobState
    """A running review waits again whenever a match or a check needs its processor."""
    progress: float | None
    """From 0 to 1, while it runs."""
    reason: str | None
    """Why it failed. You may then ask again."""
    result: ReviewResult | None
    created_at: datetime


class Queue(_Model):
    running: list[MatchInfo]
    queued: list[MatchInfo]
    """The oldest 100."""
    checking: list[VersionName]
    """The oldest 100 uploads that await their check."""


class Health(_Model):
    ok: bool
    problem: str | None
    """The disk is full, or the work is failing or has stood still for two minutes."""
    phase: Phase
    notice: str
    """The phase, the deadline and a pause, as every page words them."""
    paused: bool
    sandboxed: bool
    takes_uploads: bool
    """False without a sandbox, and once entries are closed."""
    remote_address: str | None
    started_at: datetime
    last_match_at: datetime | None
    running: int
    queued: int
    checking: int


class SeasonInfo(_Model):
    id: int
    name: str
    started_at: datetime
    paused: bool
    entries_close_at: datetime | None
    final_started_at: datetime | None
    archived_at: datetime | None
    partner: str | None
    """The sample bot that every bot plays beside. Null if each partners itself."""


class Seasons(_Model):
    seasons: list[SeasonInfo]
    """Newest first; that one is the current season."""


class Standing(_Model):
    rank: int | None
    """Null without a rated game."""
    name: str
    version: int
    owner: str
    rating: float | None
    low: float | None
    high: float | None
    games: int
    provisional: bool = False
    kind: BotKind | None = None
    state: VersionState | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def auditable(self) -> bool:
        """False for a remote bot, which therefore cannot be in a final."""
        return self.kind is not BotKind.REMOTE


class Finalist(_Model):
    rank: int | None
    """Null if it was withdrawn or has no game that counts, or if the final was cut short."""
    name: str
    version: int
    owner: str
    points: float
    """One for a game won, a half for a draw."""
    wins: int
    games: int
    withdrawn: bool


class SeasonDetail(SeasonInfo):
    bots: list[Standing]
    final: list[Finalist]
    """Best first. Empty without a final."""
    final_finished: bool | None
    """Null without a final. False in an archived season if it was cut short."""
    final_audits: int
    """How many audits of its games the final's result still waits for."""


class NewRemoteBot(_Model):
    name: ShortText


class RemoteBot(_Model):
    name: str
    version: int
    token: str
    """For `SPADES_TOKEN`. It is shown only this once."""
    address: str | None
    """For `SPADES_ADDRESS`."""


class NewChallenge(_Model):
    bot: ShortText
    """One of yours."""
    opponent: ShortText
