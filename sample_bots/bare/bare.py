"""A whole bot with no SDK: only gRPC and the stubs generated from spades.proto.

referee proto > spades.proto
python -m grpc_tools.protoc -I. --python_out=. --grpc_python_out=. spades.proto
referee match bare.py mason
"""

import os
from queue import SimpleQueue

import grpc
import spades_pb2 as pb
import spades_pb2_grpc


def decide(decision: pb.Decision) -> pb.Answer:
    if decision.kind == pb.DECISION_KIND_BID:
        return pb.Answer(id=decision.id, bid=min(decision.legal_bids, key=lambda x: abs(x - 3)))
    if decision.kind == pb.DECISION_KIND_PLAY:
        return pb.Answer(id=decision.id, card=decision.legal_cards[0])
    return pb.Answer(id=decision.id, error=pb.Error(message=f"unknown kind {decision.kind}"))


def main() -> None:
    hello = pb.Hello(protocol_version=1, token=os.environ["SPADES_TOKEN"], max_batch=1024)
    outbox: SimpleQueue[pb.PlayRequest] = SimpleQueue()
    outbox.put(pb.PlayRequest(hello=hello))
    no_proxy = [("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(os.environ["SPADES_ADDRESS"], no_proxy) as channel:
        referee = spades_pb2_grpc.RefereeServiceStub(channel)
        for message in referee.Play(iter(outbox.get, None)):
            # One reply to a whole batch suits only a bot as quick as this one.
            if answers := [decide(decision) for decision in message.batch.decisions]:
                outbox.put(pb.PlayRequest(reply=pb.Reply(answers=answers)))


if __name__ == "__main__":
    main()
