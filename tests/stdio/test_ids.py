"""Real programs that are sent whole batches, with `ids = true`."""

from pathlib import Path

import pytest

import referee
from tests.check.checking import having, run_check
from tests.stdio.test_stdio import ONE_HAND, Plain, faults_of, folder, play
from tests.support import games_of, read_record

pytestmark = pytest.mark.slow

# `$a` is the answer of `Plain`, and `$n` counts the lines.
READ = r'($id) = /"id":(\d+)/; ($a) = /"legal_cards":\["(..)"/; $a //= 3; $n++;'
ANSWER = r'print "$id $a\n";'
# True at one card of a match, in the middle of a batch, and whenever that is asked again.
CHOSEN = r"""sub chosen {
    my ($seed) = /"seed":(\d+)/;
    mkdir "$ENV{MARKS}/$seed" if $n >= 100 && /"legal_cards":\["/ && mkdir "$ENV{MARKS}/once";
    -d "$ENV{MARKS}/$seed"
}"""


@pytest.fixture(autouse=True)
def marks(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("MARKS", str(path := tmp_path_factory.mktemp("marks")))
    return path


def perl(body, top="$| = 1;", more=""):
    script = f"{top}\n{CHOSEN}\nwhile (<STDIN>) {{ {READ} {body} }}"
    return folder(script, more=f"ids = true\n{more}")


def hands_of(record):
    return [game["hands"] for game in games_of(record)]


def plain_hands(games):
    referee.match(Plain, Plain, games=games, seed="1", rules=ONE_HAND, out="plain.record")
    return hands_of("plain.record")


def test_a_batch_comes_at_once_and_may_be_answered_in_any_order(marks):
    script = rf"""$| = 1;
    while (sysread STDIN, $text, 1e6, length $text) {{
        @lines = $text =~ /.*\n/g;
        $text =~ s/.*\n//g;
        mkdir "$ENV{{MARKS}}/" . @lines;
        for (reverse @lines) {{ {READ} {ANSWER} }}
    }}"""
    assert hands_of(play(folder(script, more="ids = true"), 40)) == plain_hands(40)
    assert max(int(path.name) for path in marks.iterdir()) > 8


def test_no_stray_line_answers_a_decision():
    before = r'print "5\nSA\n$n 5\n", $id + 5000, " 5\n$last 5\n";'
    after = r'print "$id 5\n", "x" x 70000 x ($n == 9), "\n"; $last = $id;'
    record = play(perl(before + ANSWER + after, top=r'$| = 1; print "3\n";'), 8)
    assert not faults_of(record)
    assert hands_of(record) == plain_hands(8)


def test_both_pipes_may_be_full():
    long_option = f'[options]\nfiller = "{"x" * 4000}"'
    record = play(perl(r'print "$id $a ", "n" x 9000, "\n"', more=long_option), 100)
    assert hands_of(record) == plain_hands(100)
    assert "n" * 500 in Path(record).read_text()


@pytest.mark.parametrize(
    ("deed", "kind", "detail"),
    [
        ("exit 7", "crash", "exited with status 7"),
        ("sleep 99", "timeout", "gave no answer"),
        ("$id += 5000", "timeout", "gave no answer"),
        ('$a = "hm"', "protocol", "printed 'hm' where a card"),
        ('$a = ""', "protocol", "printed '' where a card"),
    ],
)
@pytest.mark.usefixtures("idle_clock")
def test_one_bad_decision_costs_one_game(deed, kind, detail):
    record = play(perl(f"{deed} if chosen; {ANSWER}"), 24, move_time=2, time_bank=0)
    (fault,) = faults_of(record)
    assert (fault["kind"], detail in fault["detail"]) == (kind, True), fault
    assert "none failed" not in fault["detail"]


@pytest.mark.usefixtures("idle_clock")
def test_a_batch_may_take_longer_than_a_move():
    slow = "select undef, undef, undef, 0.1 if $n > 200 && $n <= 232;"
    assert not faults_of(play(perl(slow + ANSWER), 64, move_time=1.5, time_bank=0))


@pytest.mark.usefixtures("idle_clock")
def test_a_slow_decision_pays_for_its_own_time():
    bot = perl(rf'if (chosen) {{ sleep 1; $a .= " slow" }} {ANSWER}')
    games = read_record(play(bot, 24))[1]
    slowest = max(games, key=lambda game: max(map(max, game["think_us"].values())))
    assert [game for game in games if game.get("notes")] == [slowest]


@pytest.mark.parametrize(
    ("body", "top", "detail"),
    [
        (ANSWER, "", "did not flush"),
        (r'print "$a\n"', "$| = 1;", "no line that starts with the id"),
        ('print "$id $a"', "$| = 1;", "without a newline"),
    ],
)
def test_a_first_mistake_is_named_even_without_a_clock(body, top, detail):
    faults = faults_of(play(perl(body, top), move_time=None))
    assert [detail in fault["detail"] for fault in faults] == [True, True], faults


def test_it_passes_the_check_with_blind_nil():
    report = run_check(
        perl(f'$a = "no" if /"kind":"blind_nil"/; {ANSWER}', more="blind_nil = true")
    )
    assert len(having(report, "passed")) == len(report.steps), report
