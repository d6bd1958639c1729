"""Bots that answer, but wrongly."""

from pathlib import Path

import pytest

from tests.faults.matches import LOG, PATIENT, play, raw_bot, sdk_bot

pytestmark = pytest.mark.inside("good.py")


def test_an_illegal_card_is_named_with_the_legal_ones():
    raw_bot("""
        victim_count = 6
        def misbehave(self, decision, number):
            unheld = next(card for card in range(2, 15) if card not in decision.hand)
            card = [unheld, 0, 15, 64, -1, 2**31 - 1][number]
            self.reply(pb.Answer(id=decision.id, card=card, note="why not"))
    """)
    faults = play(*PATIENT).victims_faults()
    for fault, card in zip(faults, ["C", "0,", "15,", "64,", "-1,", "2147483647,"], strict=True):
        assert fault["kind"] == "illegal"
        assert fault["detail"].startswith(f"played {card}")
        assert set(fault["detail"].split("legal: ")[1].split()) == set(fault["legal"])


@pytest.mark.slow
def test_a_revoke_says_which_suit_was_held():
    sdk_bot("""
        def play(self, view):
            others = [card for card in view.hand if card not in view.legal_cards]
            if view.trick and others and not Path("revoked").exists():
                legal = " ".join(map(str, view.legal_cards))
                Path("revoked").write_text(f"played {others[0]}|legal: {legal}")
                return others[0]
            return view.legal_cards[0]
    """)
    played = play(*PATIENT)
    (fault,) = played.faults
    did, legal = Path("revoked").read_text().split("|")
    assert fault["kind"] == "illegal"
    assert fault["detail"].startswith(f"{did}, but holds")
    assert fault["detail"].endswith(legal)
    assert f"bad ({fault['seat']}) {fault['detail']}" in played.stderr


@pytest.mark.slow
def test_an_illegal_bid_is_named_with_the_legal_ones():
    raw_bot("""
        victim_count, victim_kind = 2, pb.DECISION_KIND_BID
        def misbehave(self, decision, number):
            self.reply(pb.Answer(id=decision.id, bid=[14, -1][number]))
    """)
    assert [(fault["kind"], fault["detail"]) for fault in play(*PATIENT).victims_faults()] == [
        ("illegal", "bid 14; legal: 0 (nil) to 13"),
        ("illegal", "bid -1; legal: 0 (nil) to 13"),
    ]


@pytest.mark.slow
def test_the_wrong_field_is_named():
    raw_bot("""
        victim_count = 4
        def misbehave(self, decision, number):
            fields = [{"bid": decision.legal_cards[0]}, {"blind_nil": True}, {}, {"error": {}}]
            self.reply(pb.Answer(id=decision.id, **fields[number]))
    """)
    assert [(fault["kind"], fault["detail"]) for fault in play(*PATIENT).victims_faults()] == [
        ("protocol", "answered with the field bid, where card was asked for"),
        ("protocol", "answered with the field blind_nil, where card was asked for"),
        ("protocol", "answered with no choice, where card was asked for"),
        ("crash", "raised an error without a message"),
    ]


def test_an_exception_is_reported_with_its_traceback_and_needs_no_restart():
    sdk_bot(
        """
        def play(self, view):
            if not Path("raised").exists():
                Path("raised").touch()
                return {}["trump"]
            return view.legal_cards[0]
        """,
        top="print('started')",
    )
    played = play(*PATIENT)
    (fault,) = played.faults
    assert (fault["kind"], fault["detail"]) == ("crash", "raised KeyError: 'trump'")
    for text in (fault["trace"], played.stderr, LOG.read_text()):
        assert 'return {}["trump"]' in text
    assert LOG.read_text().count("started") == 1


@pytest.mark.slow
def test_an_error_is_cut_short_and_cannot_steer_the_terminal():
    raw_bot(r"""
        def misbehave(self, decision, number):
            text = "\x1b[2J\r\n[red]" * 50_000
            self.reply(pb.Answer(id=decision.id, error={"message": text, "trace": text}))
    """)
    played = play(*PATIENT)
    (fault,) = played.victims_faults()
    assert len(fault["detail"] + fault["trace"]) < 4400
    assert "\x1b" not in played.stderr


@pytest.mark.slow
def test_only_the_first_answer_counts():
    raw_bot("""
        def handle(self, decisions):
            for decision in decisions:
                second = pb.Answer(id=decision.id, bid=99)
                self.reply(proper_answer(decision), second)
                self.reply(second)
    """)
    assert play(*PATIENT, games=4).faults == []


@pytest.mark.slow
def test_a_card_of_another_seat_is_illegal():
    raw_bot("""
        def behave(self, decision):
            self.other = decision
            super().behave(decision)
        def misbehave(self, decision, number):
            card = next(card for card in self.other.hand if card not in decision.hand)
            self.reply(pb.Answer(id=decision.id, card=card))
    """)
    (fault,) = play(*PATIENT).victims_faults()
    assert fault["kind"] == "illegal"
    assert "does not hold" in fault["detail"]


@pytest.mark.slow
def test_a_process_cannot_answer_for_its_partner():
    """Whatever ids it tries, they name its own decisions or none."""
    raw_bot("""
        def handle(self, decisions):
            for decision in decisions:
                closed = [pb.Answer(id=id, bid=13) for id in range(1, decisions[0].id)]
                self.reply(*closed, proper_answer(decision))
    """)
    played = play(*PATIENT, games=2, shared=False)
    assert played.faults == []
    assert {bid for game in played.games for bid in game["hands"][0]["bids"].values()} == {3}


BROKEN_MESSAGES = {
    "self.reply(pb.Answer(id=10**9, card=2))": "answered id 1000000000, which it was never sent",
    "self.reply(pb.Answer(card=2))": "answered without an id; copy it from the decision",
    r"self.send(b'\xff' * 9)": "sent 9 bytes that are not a PlayRequest",
    "self.send(b'')": "sent a PlayRequest without a reply",
    "self.send(hello('again'))": "sent a second hello",
    "self.send(bytes(4 * 2**20 + 1))": "sent a message of 4,194,305 bytes; the limit is 4 MiB",
}


@pytest.mark.slow
def test_a_broken_message_costs_the_game_that_caused_it():
    raw_bot(f"""
        victim_count = {len(BROKEN_MESSAGES)}
        def misbehave(self, decision, number):
            exec({list(BROKEN_MESSAGES)!r}[number])
    """)
    faults = play(*PATIENT).victims_faults()
    for fault, detail in zip(faults, BROKEN_MESSAGES.values(), strict=True):
        assert fault["kind"] == "protocol"
        assert fault["detail"].startswith(detail)


@pytest.mark.slow
def test_a_message_of_exactly_the_limit_is_taken():
    raw_bot("""
        def misbehave(self, decision, number):
            request = pb.PlayRequest(reply={"answers": [proper_answer(decision)]})
            request.reply.answers[0].note = "x" * 4_000_000
            request.reply.answers[0].note += "x" * (4 * 2**20 - request.ByteSize())
            assert request.ByteSize() == 4 * 2**20
            self.send(request)
    """)
    played = play(*PATIENT)
    assert played.faults == []
    assert [note["text"] for game in played.games for note in game.get("notes", ())] == ["x" * 500]


@pytest.mark.parametrize("then", ["pass", "time.sleep(600)"])
@pytest.mark.slow
def test_a_message_over_the_transports_cap_costs_one_game(then):
    raw_bot(f"""
        def misbehave(self, decision, number):
            self.send(bytes(64 * 2**20 + 1))
            {then}
    """)
    (fault,) = play(*PATIENT).victims_faults()
    assert "4 MiB" in fault["detail"] or "larger than max" in fault["trace"]
