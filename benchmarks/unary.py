"""The baseline: the same rules and the same bot, but one unary gRPC call for each decision."""

from __future__ import annotations

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc

from referee.seats import messages
from spades_bots.random import RandomBot
from spades_sdk import Card, Game, Rules, View
from spades_sdk.moves import pass_offer
from spades_sdk.v1 import spades_pb2 as pb


def decisions_per_second(seconds: float) -> float:
    """Play one table against four servers for this long, once they are up."""
    with ExitStack() as stack:
        seats = [_start_server(stack) for _ in range(4)]
        game, decisions = Game(), 0
        started = time.perf_counter()
        while (elapsed := time.perf_counter() - started) < seconds:
            if game.outcome:
                game = Game(Rules())
            pass_offer(game)
            answer = seats[game.turn](messages.decision_message(game.hand.facts(), 1, None), 5)
            game.apply(answer.bid if game.kind == "bid" else Card(answer.card))
            decisions += 1
    return decisions / elapsed


def _start_server(stack: ExitStack) -> grpc.UnaryUnaryMultiCallable[pb.Decision, pb.Answer]:
    command = [sys.executable, "-m", "benchmarks.unary"]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    stack.enter_context(server)
    assert server.stdout
    address = f"127.0.0.1:{int(server.stdout.readline())}"
    channel = stack.enter_context(grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]))
    grpc.channel_ready_future(channel).result(30)
    return channel.unary_unary("/Bot/Decide", pb.Decision.SerializeToString, pb.Answer.FromString)


def _serve_until_input_closes() -> None:
    bot, rules = RandomBot(), Rules()

    def decide(decision: pb.Decision, _: grpc.ServicerContext) -> pb.Answer:
        view = View(decision, rules, {})
        if view.kind == "bid":
            return pb.Answer(bid=bot.bid(view))
        return pb.Answer(card=bot.play(view))  # type: ignore[arg-type]

    handler = grpc.unary_unary_rpc_method_handler(
        decide, pb.Decision.FromString, pb.Answer.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("Bot", {"Decide": handler})
    server = grpc.server(ThreadPoolExecutor(1), [service])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    sys.stdin.read()
    server.stop(None)


if __name__ == "__main__":
    _serve_until_input_closes()
