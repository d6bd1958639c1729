"""Conversions between the rule types and their messages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from typing import Any

from spades_sdk.rules import Rules
from spades_sdk.v1 import spades_pb2 as pb

PROTOCOL_VERSION = 1
MAX_BATCH = 1024
MAX_NOTE_CHARS = 500
MAX_ERROR_CHARS = 300
MAX_TRACE_CHARS = 4000
PLAY_METHOD = "/spades_sdk.v1.RefereeService/Play"

_NIL_PREFIX = "FAILED_NIL_TRICKS_"


class StdioError(Exception):
    """A program's output is no answer. The text is a clause that can follow the bot's name."""


@cache
def parser_with_cards_as_bytes() -> Callable[[bytes], pb.PlayResponse]:
    """Parses a decision's lists of cards as bytes, which are far quicker to read.

    On the wire the two are the same, since every card's number fits in one byte.
    """
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto.FromString(pb.DESCRIPTOR.serialized_pb)
    (decision,) = (message for message in file.message_type if message.name == "Decision")
    for field in decision.field:
        if field.type_name.endswith(".Card"):
            field.ClearField("type_name")
            field.type, field.label = field.TYPE_BYTES, field.LABEL_OPTIONAL
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    response = pool.FindMessageTypeByName(pb.PlayResponse.DESCRIPTOR.full_name)
    parse: Any = message_factory.GetMessageClass(response).FromString
    return parse  # type: ignore[no-any-return]


def rules_to_wire(rules: Rules) -> pb.Rules:
    fields = asdict(rules)
    fields["failed_nil_tricks"] = _NIL_PREFIX + rules.failed_nil_tricks.upper()
    return pb.Rules(**fields)


def rules_from_wire(message: pb.Rules) -> Rules:
    fields: dict[str, Any] = {
        field.name: getattr(message, field.name)
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }
    name = pb.FailedNilTricks.Name(message.failed_nil_tricks)
    fields["failed_nil_tricks"] = name.removeprefix(_NIL_PREFIX).lower()
    return Rules(**fields)
