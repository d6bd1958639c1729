"""Real programs on standard input and output."""

import json
import random
import re
from dataclasses import asdict
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from referee.bots.manifest import read_manifest
from spades_sdk import Bot, Card, Game, Rules, View
from spades_sdk.stdio import activity
from spades_sdk.stdio.answers import read_answer, text_of
from spades_sdk.stdio.lines import line_for
from spades_sdk.stdio.program import Program
from spades_sdk.wire import StdioError
from tests.check.checking import having, run_check
from tests.support import ROOT, commit, games_of, git, read_record, wait_until, write_bot

pytestmark = pytest.mark.inside("mason", "random")

ONE_HAND = Rules(max_hands=1)


@pytest.fixture
def patient_adapter(monkeypatch, tmp_path_factory):
    """Its quarter of a second for a program's last words is too short on a busy machine."""
    site = tmp_path_factory.mktemp("site")
    code = "from spades_sdk.stdio import adapter\nadapter._AFTERTHOUGHT_SECONDS = 5"
    (site / "sitecustomize.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(site))


def folder(script, run="perl bot.pl", more="", name="mine"):
    Path(name).mkdir()
    Path(name, "bot.toml").write_text(f'name="{name}"\nrun="{run}"\nprotocol="stdio"\n{more}')
    Path(name, run.split()[-1]).write_text(script)
    return name


def documented(language):
    page = (ROOT / "docs/guides/languages.md").read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", page, re.S)[1]


def perl(body, top="$| = 1;", **keywords):
    """`$a` is a legal answer, and `$n` counts the lines."""
    answer = r'($a) = /"legal_cards":\["(..)"/; $a //= 3; $n++;'
    return folder(f"{top}\nwhile (<STDIN>) {{ {answer} {body} }}", **keywords)


def play(bot, games=2, **settings):
    settings = {"move_time": 20, "rules": ONE_HAND, "concurrency": 1, **settings}
    out = f"{len(list(Path().glob('*.jsonl')))}.jsonl"
    referee.match(bot, Plain, games=games, seed="1", out=out, shared_process=True, **settings)
    return out


def faults_of(record):
    return [fault for game in games_of(record) for fault in game["faults"]]


class Plain(Bot):
    def bid(self, view):
        return view.nearest_bid(3)

    def play(self, view):
        return view.legal_cards[0]


@pytest.mark.slow
@pytest.mark.parametrize("bidding", ["free", "whiz"])
def test_the_documented_bots_play_as_the_same_bot_in_python(bidding, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    body = """
    def bid(self, view): return view.nearest_bid(sum(card.rank > 12 for card in view.hand) or 1)
    def play(self, view): return view.legal_cards[-1]
    """
    bots = [
        write_bot("same.py", body),
        folder(documented("perl")),
        folder(documented("js"), "node bot.js", name="js"),
    ]
    records = [play(bot, 4, rules=Rules(max_hands=1, bidding=bidding)) for bot in bots]
    first, *others = ([game["hands"] for game in games_of(record)] for record in records)
    assert others == [first, first]
    assert not faults_of(records[0])
    assert "aces and kings" in json.dumps(read_record(records[1])[1])


@pytest.mark.slow
def test_a_revision_passes_the_check_with_blind_nil():
    perl(r'print /"kind":"blind_nil"/ ? "No" : lc $a, "\r\n\n"', more="blind_nil = true")
    git("init", "-q")
    commit({})
    Path("mine/bot.pl").write_text("die")
    report = run_check("mine@HEAD")
    assert len(having(report, "passed")) == len(report.steps), report


@pytest.mark.slow
def test_a_run_keeps_its_version_through_a_restart(monkeypatch):
    monkeypatch.setenv("REAL", str(Path("mine/bot.pl").absolute()))
    edit = 'open F, ">", $ENV{REAL}; print F "die"; close F; print "oops\n"; next'
    bot = perl(rf'if ($n == 1 && -s $ENV{{REAL}} > 9) {{ {edit} }} print "$a\n"')
    (fault,) = faults_of(play(bot, 4))
    assert "'oops'" in fault["detail"]


def test_a_line_has_every_attribute_of_the_view():
    game = Game(Rules(blind_nil=False), "1")
    for _ in range(4 + 4 * 9 + 2):
        view = game.view()
        game.apply((view.legal_cards or view.legal_bids)[1 - (view.kind == "play")])
    view = game.view()
    view.options = {"who": "Zoë"}
    line = line_for(view)
    fields = json.loads(line.decode("ascii"))
    assert b" " not in line and line.count(b"\n") == 1
    names = {name for name, value in vars(View).items() if isinstance(value, property)}
    assert set(fields) == names - {"rng", "last_note"} | {"options", "rules", "finished_tricks"}
    assert (fields["time_left"], fields["rules"]) == (None, asdict(view.rules))
    assert fields["options"] == view.options
    tricks = fields["finished_tricks"]
    assert [card for trick in tricks for card in trick["cards"]] + fields["trick"] == fields[
        "plays"
    ]
    assert [sum(t["winner"] == seat for t in tricks) for seat in range(4)] == fields["tricks"]
    assert [trick["leader"] for trick in tricks] == view.played_by[:36:4]


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from(["free", "whiz", "suicide"]))
def test_every_line_says_what_its_view_does(seed, bidding):
    game, rng = Game(Rules(max_hands=2, bidding=bidding), seed), random.Random(seed)
    while not game.outcome:
        view = game.view()
        fields = json.loads(line_for(view, "17"))
        for name in ("hand", "legal_cards", "trick", "plays"):
            fields[name] = list(map(Card.parse, fields[name]))
        assert fields.pop("voids") == [[x.name[0] for x in sorted(xs)] for xs in view.voids]
        assert (fields.pop("id"), fields.pop("time_left")) == (17, None)
        finished = [card for trick in fields.pop("finished_tricks") for card in trick["cards"]]
        assert finished == list(map(str, view.plays[: len(view.plays) & ~3]))
        assert fields.pop("rules") == asdict(view.rules)
        assert repr(fields) == repr(
            {name: getattr(view, name) for name in fields} | {"options": {}}
        )
        game.apply(rng.choice(view.legal_cards or view.legal_bids or [False, False, True]))


@pytest.mark.parametrize(
    ("kind", "line", "answer"),
    [
        ("play", b"\xef\xbb\xbfsa\r", (Card.parse("SA"), "")),
        ("play", b" 10h\tmy  note ", (Card.parse("HT"), "my  note")),
        ("bid", b"NIL \xff", (0, "\ufffd")),
        ("bid", b"14", (14, "")),
        ("bid", b"\x1b[33m3\x1b[39m \x1b[1;38:5:9mwhy\x1b(B\x1b[m", (3, "why")),
        ("play", b"\x1b]0;title\x1b\\\x1b[?25lS\x1b[KA\x1b[m\x0f", (Card.parse("SA"), "")),
        ("blind_nil", b"Yes", (True, "")),
    ],
)
def test_answers_are_read_as_people_print_them(kind, line, answer):
    assert read_answer(kind, text_of(line)) == answer


@pytest.mark.parametrize(("kind", "text"), [("play", "SAK"), ("bid", "9" * 5000), ("bid", "SA")])
def test_other_words_are_refused(kind, text):
    with pytest.raises(StdioError, match="was due"):
        read_answer(kind, text)


@pytest.mark.parametrize(
    ("body", "top", "kind", "detail"),
    [
        (r'print "$a\n"', "", "protocol", "did not flush: its answer '3'"),
        ("print $a", "$| = 1;", "protocol", "printed '3' without a newline"),
        (r'print "hm\n$a\n"', "$| = 1;", "protocol", "printed 'hm' where a bid"),
        (r'print "$a\n"', r'$| = 1; print "3\n";', "protocol", "extra line, '3'"),
        ('print "x" x 70000', "$| = 1;", "protocol", "over 65,536 bytes"),
        (r'print "14\n"', "$| = 1;", "illegal", "bid 14"),
        ("exit 7", "", "crash", "exited with status 7"),
        ("kill 'TERM', $$; sleep 9", "", "crash", "killed by signal 15"),
    ],
)
@pytest.mark.slow
@pytest.mark.usefixtures("patient_adapter")
def test_a_fault_is_named(body, top, kind, detail):
    faults = faults_of(play(perl(body, top), time_bank=0))
    assert [fault["kind"] for fault in faults] == [kind, kind], faults
    assert detail in faults[0]["detail"]


@pytest.mark.slow
@pytest.mark.usefixtures("patient_adapter")
def test_a_late_extra_line_is_never_the_next_answer():
    late = r'if ($n == 3 && mkdir "once") { select undef, undef, undef, 0.05; print "5\n" }'
    record = play(perl(rf'print "$a\n"; {late}'), 8)
    (fault,) = faults_of(record)
    assert "extra line, '5', after '3'" in fault["detail"]


def test_tools_are_not_told_to_colour_a_pipe(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("CLICOLOR_FORCE", "1")
    assert Program(["sh", "-c", 'echo "-$FORCE_COLOR$CLICOLOR_FORCE-"']).next_line(20) == "--"


@pytest.mark.parametrize(
    ("start", "has_proc"),
    [("sleep 600 &", False), ("env -i sleep 600 &", True), ("sh -c 'setsid sleep 600 &", True)],
)
def test_a_program_ends_with_all_that_it_started(start, has_proc, monkeypatch):
    monkeypatch.setattr(activity, "IS_VISIBLE", has_proc)
    script = start + " echo $!" + "'" * ("'" in start) + "; echo ready; read line"
    ended, other = (Program(["sh", "-c", script]) for _ in range(2))
    child, spared = (psutil.Process(int(each.next_line(20))) for each in (ended, other))
    assert ended.next_line(20) == "ready"
    ended.kill()
    try:
        wait_until(lambda: not is_alive(child))
        assert is_alive(spared)
    finally:
        other.kill()


def test_a_programs_loading_is_awaited_without_proc_too(monkeypatch):
    monkeypatch.setattr(activity, "IS_VISIBLE", False)
    loading = "perl -e '1 while (times)[0] < 0.5; mkdir q(loaded)'"
    program = Program(["sh", "-c", f"{loading}; read line"])
    program.await_start(60)
    program.kill()
    assert Path("loaded").exists()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_a_hang_is_a_timeout():
    faults = faults_of(play(perl("sleep 99"), move_time=0.2, time_bank=0))
    assert [fault["kind"] for fault in faults] == ["timeout"] * 2


@pytest.mark.slow
def test_a_slow_first_answer_is_not_taken_for_a_missing_flush():
    assert not faults_of(play(perl(r'select undef, undef, undef, 1.2 if $n == 1; print "$a\n"')))


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('protocol = "pipe"', '"grpc" or "stdio"'),
        ("blind_nil = true", "only for protocol"),
        ("ids = true", "ids is only for protocol"),
        ('protocol = "stdio"\nids = "yes"', "true or false"),
    ],
)
def test_bad_keys_are_refused(line, problem):
    Path("bot.toml").write_text(f'name = "a"\nrun = "a"\n{line}')
    with pytest.raises(referee.InputError, match=problem):
        read_manifest(Path("bot.toml"))
