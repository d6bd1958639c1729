"""`import referee`, from a script, an event loop and threads."""

import asyncio
import dataclasses
import gc
import json
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import referee
from referee import api
from referee.matches.settings import Settings
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Bot, Game, Rules, View
from tests import support
from tests.matches.live import closed_address
from tests.records.games import make_header, play_game, save
from tests.support import match_inside, run_inside

SHORT = {"games": 4, "seed": "1", "target": 100}


class Noting(RandomBot):
    def blind_nil(self, view):
        return view.seed % 7 == 0

    def play(self, view):
        view.note(f"{view.options.get('mood')} {view.seed}")
        return super().play(view)


def figures(result):
    return result.teams[0].wins, result.hands, result.points_per_hand


@pytest.mark.slow
@pytest.mark.inside("random")
def test_a_result_has_the_keys_of_json_and_leaves_nothing_behind(capfd):
    before = gc.get_threshold(), signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    result = referee.match("mason", "random", sprt=(0, 10), shared_process=True, **SHORT)
    after = gc.get_threshold(), signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    assert (after, capfd.readouterr(), list(Path().iterdir())) == (before, ("", ""), [])
    flags = ("--games", 4, "--seed", 1, "--target", 100, "--sprt", "0,10", "--shared-process")
    printed = match_inside("mason", "random", *flags)
    given = json.loads(json.dumps(result.to_dict()))
    assert given.keys() == printed.keys()
    same = printed.keys() - {"record", "records", "logs", "seconds", "scouting"}
    assert {key: given[key] for key in same} == {key: printed[key] for key in same}
    assert (result.score.low, result.sprt.elo1) == (printed["score"]["low"], 10)
    assert repr(result).endswith(result.conclusion[-20:])


@pytest.mark.inside("mason")
def test_a_tournament_rates_its_bots_and_shows_names_as_text():
    bots = [RandomBot, "<b>=mason"]
    result = referee.tournament(bots, csv="t.csv", out="t.jsonl", shared_process=True, **SHORT)
    assert [bot.name for bot in result.bots] == ["<b>", "RandomBot"]
    assert result.bots[0].rating.value > result.bots[1].rating.value
    assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()
    printed = json.loads(run_inside("stats", "t.jsonl", "--json").stdout)
    assert {**result.to_dict(), "logs": {}} == printed
    assert Path("t.csv").read_text().startswith("rank,")


@pytest.mark.slow
def test_a_class_makes_the_moves_that_it_makes_from_its_file():
    referee.match(Mason, RandomBot, out="classes.jsonl", **SHORT)
    referee.match("Mason=mason", "RandomBot=random", out="files.jsonl", **SHORT)
    assert support.games_of("classes.jsonl") == support.games_of("files.jsonl")


def test_a_class_thinks_on_the_callers_thread_and_hears_every_result():
    heard = []

    class Listener(RandomBot):
        def on_game_end(self, result):
            heard.append(threading.current_thread())

    referee.match(Listener, RandomBot, games=2, rules=Rules(max_hands=1))
    assert heard == [threading.current_thread()] * 4


def test_a_class_that_fails_forfeits_in_silence(capfd):
    class Faulty(Bot):
        def bid(self, view):
            return 1 / 0 if view.seat % 2 else sys.exit(3)

    result = referee.match(Faulty, RandomBot, games=2, out="m.jsonl")
    details = [game["faults"][0]["detail"] for game in support.games_of("m.jsonl")]
    assert details == ["exited with status 3", "raised ZeroDivisionError: division by zero"]
    assert (result.teams[0].faults["crash"], capfd.readouterr()) == (2, ("", ""))
    with pytest.raises(referee.RefereeError, match="Faulty is broken"):
        referee.match(Faulty, RandomBot)


@pytest.mark.slow
def test_it_works_in_a_running_loop_and_from_three_threads_at_once(capfd):
    async def in_a_notebook():
        return referee.match(Mason, RandomBot, **SHORT)

    expected = figures(asyncio.run(in_a_notebook()))
    pairs = [("mason", "random"), (Mason, "random"), ("mason", RandomBot)]
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda bots: referee.match(*bots, shared_process=True, **SHORT), pairs)
        assert list(map(figures, results)) == [expected] * 3
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("first", ["'mason'", "Stuck"])
@pytest.mark.slow
def test_ctrl_c_in_a_script_leaves_no_bot(first):
    support.write_bot("slow.py", "def bid(self, view): Path('asked').touch(); time.sleep(600)")
    script = f"""if True:
        import referee, spades_sdk
        class Stuck(spades_sdk.Bot):
            def bid(self, view):
                while True: pass
        try:
            referee.match({first}, "slow.py", no_clock=True, shared_process=True, concurrency=2)
        except KeyboardInterrupt:
            print("interrupted", flush=True)
            input()
    """
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as process:
        try:
            support.wait_until(Path("asked").exists)
            assert psutil.Process(process.pid).children()
            process.send_signal(signal.SIGINT)
            assert process.stdout.readline() == "interrupted\n"
            support.wait_until(lambda: not psutil.Process(process.pid).children())
            assert process.communicate("\n", timeout=60) == ("", "")
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("bots", "keywords", "message"),
    [
        ((Mason,), {}, "two bots"),
        ((Mason(), Mason), {}, r"give Mason, not Mason\(\)"),
        (([], Mason), {}, "is no bot"),
        ((Mason, Mason), {"gmaes": 2}, "did you mean games"),
        ((Mason, Mason), {"games": 0}, "whole number"),
        ((Mason, Mason), {"games": "ten"}, "whole number"),
        ((Mason, Mason), {"move_time": float("nan")}, "must be from"),
        ((Mason, Mason), {"sprt": 5}, "two Elo differences"),
        ((Mason, Mason), {"rules": Rules(bag_limit=0)}, "bag_limit"),
        ((Mason, Mason), {"options": {"depth": 2}}, "must look like"),
        ((Mason, Mason), {"options": {"mason": {"a": 1}}}, "did you mean Mason"),
        ((Mason, Mason), {"gauntlet": True}, "tournament"),
    ],
)
def test_bad_input_is_named(bots, keywords, message):
    with pytest.raises(referee.InputError, match=message):
        referee.match(*bots, **keywords)


def test_a_class_cannot_play_on_a_cluster():
    with closed_address() as address, pytest.raises(referee.InputError, match="this machine only"):
        referee.match(Mason, Mason, cluster=address)


def test_every_setting_is_a_typed_keyword():
    typed = {**api.MatchKeywords.__annotations__, **api.TournamentKeywords.__annotations__}
    assert typed.keys() == {each.name for each in dataclasses.fields(Settings) if each.metadata}


def test_no_decision_is_given_out_of_a_game_with_an_illegal_one():
    header = make_header()
    line = play_game(header, 0)
    first, second, *rest = line["hands"][1]["plays"].split()
    line["hands"][1]["plays"] = " ".join([second, first, *rest])
    (game,) = referee.read_record(save(header, line))
    with pytest.raises(referee.RefereeError, match="hand 1, trick 1"):
        next(game.decisions())


def test_decisions_are_what_the_seats_saw_and_replay_the_game():
    options = {"Noting": {"mood": True}}
    referee.match(
        Noting, Mason, games=2, seed=7, rules=Rules(max_hands=2), options=options, out="m"
    )
    for recorded in referee.read_record("m"):
        game = Game(Rules(max_hands=2), seed="7")
        for decision in recorded.decisions():
            view = decision.view
            assert str(view) == str(game.view(view.options))
            place = {"game": recorded.number, "hand": decision.hand, "decision": decision.number}
            assert str(view) == str(View.from_record("m", **place, unseen=not view.hand))
            if (decision.bot, view.kind) == ("Noting", "play"):
                assert decision.note == f"true {view.seed}"
            game.apply(decision.choice)
        assert (game.outcome.winner, game.totals.score) == (recorded.winner, recorded.score)
    with pytest.raises(referee.InputError, match="cannot read"):
        referee.read_record("absent")


@pytest.mark.slow
def test_the_examples_in_the_docs_run():
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib")
    page = (support.ROOT / "docs/guides/python.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    Path("example.py").write_text(script, encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "example.py"], text=True, timeout=200)
    assert "Mason is better than Trusting." in printed and "Worst nil: A" in printed
    assert Path("nils.png").read_bytes().startswith(b"\x89PNG")
