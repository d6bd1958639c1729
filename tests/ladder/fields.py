"""A ladder's database, filled with versions and results without playing any game."""

from referee.ladder.ranking import ratings
from referee.ladder.ranking.fixtures import queue_match
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    Bot,
    BotKind,
    MatchKind,
    MatchState,
    Owner,
    Version,
    VersionState,
)
from tests.ladder.support import quick_ladder


class Field:
    """Versions go by their bot's name. Of the sample bots, only mason is active."""

    def __init__(self, folder, bench=("charlie", "random")):
        self.ladder = quick_ladder(folder, {"matches": {"games": 20}}, bench)
        with self.ladder.db.read() as session:
            self.ids = {version.bot.name: version.id for version in queries.leaderboard(session)}

    def enter(self, *names, owner=None, kind=BotKind.HOSTED, **columns):
        for name in names:
            with self.ladder.db.write() as session:
                key = owner or name
                author = session.query(Owner).filter_by(name_key=key).first()
                author = author or Owner(name=key, name_key=key)
                bot = Bot(owner=author, name=name, name_key=name, kind=kind, online=True)
                version = Version(bot=bot, number=1, state=VersionState.ACTIVE, **columns)
                session.add(version)
            self.ids[name] = version.id

    def change(self, name, **columns):
        with self.ladder.db.write() as session:
            version = session.get_one(Version, self.ids[name])
            for column, value in columns.items():
                setattr(version.bot if column == "online" else version, column, value)

    def match(self, first, second, counts=None, kind=MatchKind.LADDER, state=MatchState.QUEUED):
        """With `counts` it is done, and counted."""
        with self.ladder.db.write() as session:
            versions = (session.get_one(Version, self.ids[name]) for name in (first, second))
            match = queue_match(session, *versions, kind, 2 * sum(counts or [10]))
            match.state = state
            if counts:
                match.state, match.pair_counts = MatchState.DONE, counts
                ratings.count_match(session, match)
        return match.id

    def refit(self):
        ratings.refit(self.ladder)

    def __getitem__(self, name):
        with self.ladder.db.read() as session:
            return session.get_one(Version, self.ids[name])
