"""The result of a whole record, as the page's sentences and tables."""

from __future__ import annotations

from referee.records.header import Header
from referee.records.lines import GameLine, help_taken
from referee.records.reader import RecordError
from referee.reports.ledger import LEDGER_LABELS, LEDGER_TITLE, ledger_cells, ledger_rows
from referee.reports.tournament import MIXED_SCALE, findings, own_gains
from referee.reports.wording import interval_text
from referee.stats.ledger import summarise_ledger
from referee.stats.standings import Results, Standings
from referee.stats.summary import estimate_note, points_coverage, summarise
from referee.stats.tally import MatchTally
from referee.stats.tournament_summary import summarise_partnerships
from referee.text import count_of, printable, shorten
from referee.viewer.frames import Json
from referee.viewer.names import display_name


class Overview:
    """Counts games as `referee stats` does. Games that make no match can still be watched."""

    def __init__(self, header: Header) -> None:
        self._tally: MatchTally | Standings | None = None
        self._problem = ""
        self._help: list[str] = []
        try:
            self._tally = Standings(header) if header.tournament else MatchTally(header)
        except RecordError as error:
            self._problem = str(error)

    def add(self, line: GameLine) -> None:
        if taken := help_taken(line):
            self._help.append(f"In game {line['game']}, {taken}.")
        if self._tally is None:
            return
        try:
            self._tally.add(line)
        except RecordError as error:
            self._tally, self._problem = None, str(error)

    def finish(self, games: int) -> Json:
        if self._tally is None:
            return {
                "title": "Spades replay",
                "headline": count_of(games, "game"),
                "lines": [f"There is no summary: {self._problem}.", *self._help],
                "tables": [],
            }
        tally = self._tally
        overview = _tournament(tally) if isinstance(tally, Standings) else _match(tally)
        if (
            left_out := tally.games_after_gaps
            if isinstance(tally, Standings)
            else games - tally.games
        ):
            overview["lines"].append(
                f"Not counted: {count_of(left_out, 'game')} of an unfinished pair, "
                "or from after a gap or a verdict."
            )
        overview["lines"] += self._help
        return overview


def _match(tally: MatchTally) -> Json:
    tally.finish()
    summary = summarise(tally.lineup, tally.totals, tally.sprt)
    teams = summary["teams"]
    first, second = (display_name(team["name"]) for team in teams)
    estimates = [
        [label, *_estimate(form, **summary[key])]
        for label, key, form in (
            ("Win rate", "score", ".1%"),
            ("Elo", "elo", "+z,.0f"),
            ("Points per hand", "points_per_hand", "+z,.1f"),
        )
    ]
    counts = [["Wins", *(f"{team['wins']:,}" for team in teams)]]
    counts += [
        [f"Faults: {kind}", *(f"{team['faults'][kind]:,}" for team in teams)]
        for kind in teams[0]["faults"]
        if any(team["faults"][kind] for team in teams)
    ]
    overview: Json = {
        "title": f"{first} vs {second}",
        "headline": printable(shorten(summary["conclusion"], 600)),
        "lines": [
            _extent(summary["games"], summary["hands"], summary["draws"]),
            *filter(None, [estimate_note(summary), points_coverage(summary)]),
        ],
        "tables": [[["", first, second], *counts], [["", first, "95% interval"], *estimates]],
    }
    if gap := summary["largest_gap"]:
        overview["lines"].append(printable(shorten(gap["sentence"], 600)))
        # A page would drop the plain spaces that indent a bot's own row.
        rows = [
            [label.replace("  ", "\N{EM SPACE}", 1), *cells]
            for label, *cells in ledger_rows(summary["ledger"])
        ]
        overview["tables"].append([[LEDGER_TITLE, first, second, "Gap"], *rows])
    return overview


def _tournament(standings: Standings) -> Json:
    ranking, partnerships = standings.ranking()
    names = [placing.name for placing in ranking]
    ranks = [["Bot", "Rating", "95% interval", "Won", "Drawn", "Lost"]]
    scores = [["Win rate against", *map(display_name, names)]]
    ledgers, gaps = [[LEDGER_TITLE, *LEDGER_LABELS]], []
    for name, rating, _ in ranking:
        split = summarise_ledger((display_name(name), "its opponents"), *standings.ledgers(name))
        if gap := split["largest_gap"]:
            ledgers += [[team["name"], *ledger_cells(team)] for team in split["ledger"]]
            gaps.append(f"{display_name(name)}: {gap['sentence']}")
        results = (f"{count:,}" for count in standings.results(name))
        estimate = _estimate("+z,.0f", rating.value, rating.low, rating.high)
        ranks.append([display_name(name), *estimate, *results])
        cross = standings.opponents(name)
        met = (cross.get(other, Results()).score for other in names)
        scores.append([display_name(name), *(_number(score, ".1%") for score in met)])
    notes = []
    if partner := standings.header.partner:
        notes = [f"Each played beside {display_name(partner)}."]
    if standings.schedule.mixed and all(placing.rating.connected for placing in ranking):
        teams = summarise_partnerships(standings, partnerships)
        notes = [*MIXED_SCALE, *(printable(shorten(each, 600)) for each in findings(teams))]
        gains = own_gains(teams)
        ranks[0] += ["Gain beside itself", "95% interval"]
        for row, name in zip(ranks[1:], names, strict=True):
            gain = gains[name]
            row += _estimate("+z,.0f", **gain) if gain else ["-", "-"]
    return {
        "title": f"Tournament of {len(names)} bots",
        "headline": "Standings",
        "lines": [
            _extent(standings.games, standings.hands, standings.draws),
            *notes,
            *(
                f"{display_name(name)} was withdrawn, and none of its games count."
                for name in standings.header.withdrawn
            ),
            *gaps,
        ],
        "tables": [ranks, scores, ledgers],
    }


def _extent(games: int, hands: int, draws: int) -> str:
    return f"{count_of(games, 'game')}, {count_of(hands, 'hand')}, {count_of(draws, 'draw')}."


def _estimate(form: str, value: float | None, low: float | None, high: float | None) -> list[str]:
    return [_number(value, form), interval_text(low, high, form)]


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
