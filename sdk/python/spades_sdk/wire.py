"""Conversions between the rule types and their messages."""

from __future__ import annotations

from dataclasses import asdict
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
