"""Conversions between the rule types and their messages."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from typing import Any

from spades_sdk.rules import CHOICES, Rules
from spades_sdk.v1 import spades_pb2 as pb

PROTOCOL_VERSION = 1
MAX_BATCH = 1024
MAX_NOTE_CHARS = 500
MAX_ERROR_CHARS = 300
MAX_TRACE_CHARS = 4000
PLAY_METHOD = "/spades_sdk.v1.RefereeService/Play"

_LAST_GRPC_WITH_SWITCH = (1, 86)


class StdioError(Exception):
    """A program's output is no answer. The text is a clause that can follow the bot's name."""


def poll_without_thread_pool() -> None:
    """Have gRPC hand each message over directly. Call it before the first channel or server.

    Its pool of threads costs more than a bot's thinking. A version that lacks the switch would
    complain of it, so it is thrown only in those that are known to have it.
    """
    import grpc

    version = tuple(map(int, grpc.__version__.split(".")[:2]))
    if sys.platform == "linux" and version <= _LAST_GRPC_WITH_SWITCH:
        os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")


def clipped(text: str, most: int) -> str:
    """The start of a text, without the lone surrogates that UTF-8 cannot hold."""
    return text[:most].encode(errors="replace").decode()


def summary_of(error: BaseException) -> str:
    return clipped(f"{type(error).__name__}: {error}".removesuffix(": "), MAX_ERROR_CHARS)


def trace_of(error: BaseException) -> str:
    if isinstance(error, StdioError):  # The adapter's stack would only mislead.
        return ""
    trace = "".join(traceback.format_exception(error))
    return clipped(trace, len(trace))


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
    fields |= {key: f"{key}_{fields[key]}".upper() for key in CHOICES}
    return pb.Rules(**fields)


def rules_from_wire(message: pb.Rules) -> Rules:
    """A rule that the referee did not send keeps its default."""
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        key, value = field.name, getattr(message, field.name)
        if not field.enum_type:
            fields[key] = value if not field.has_presence or message.HasField(key) else None
        elif value not in field.enum_type.values_by_number:
            raise ValueError(f"this SDK does not know the referee's rule for {key}; update it")
        elif value:
            fields[key] = field.enum_type.values_by_number[value].name[len(key) + 1 :].lower()
    return Rules(**fields)
