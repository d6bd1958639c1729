"""Checking parsed TOML and JSON against a type, with pydantic, and saying plainly what is wrong.

pydantic is slow to import, so it is loaded by the first check and not by declaring a type.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, cast

from referee.text import describe, printable, shorten, suggestion

T = TypeVar("T")

MAX_NUMBER = 2**53 - 1
"""The largest whole number that every JSON reader holds exactly."""

_PROBLEMS = {
    "missing": "is missing",
    "value_error": "{error}",
    "wanted": "must be {wanted}, not {value}",
    "string_type": "must be text, not {value}",
    "bool_type": "must be true or false, not {value}",
    "int_type": "must be a whole number, not {value}",
    "float_type": "must be a number, not {value}",
    "list_type": "must be a list, not {value}",
    "dict_type": "must be an object, not {value}",
    "greater_than_equal": "must be at least {ge}, not {value}",
    "less_than_equal": "must be at most {le}, not {value}",
    "too_short": "must have a length of at least {min_length}, not {actual_length}",
    "too_long": "must have a length of at most {max_length}, not {actual_length}",
}


class ShapeError(ValueError):
    """The keys that lead to a bad value, and what is wrong with it."""


def checked(kind: type[T], data: object) -> T:
    """A copy of the data without its unknown keys. Raises `ShapeError` if it is no `kind`."""
    from pydantic import ValidationError

    try:
        return cast(T, _adapter(cast(Any, kind)).validate_python(data, strict=True))
    except ValidationError as error:
        first = error.errors()[0]
    path = "".join(f".{shorten(s)}" if isinstance(s, str) else f"[{s}]" for s in first["loc"])
    template = _PROBLEMS.get(first["type"], "cannot be {value}: {reason}")
    details = {"value": describe(first["input"]), "reason": first["msg"], **first.get("ctx", {})}
    raise ShapeError(printable(f"{path[1:]} {template.format_map(details)}".lstrip()))


def refuse_unknown(keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise ShapeError(f"unknown key {shorten(key)!r}; {suggestion(key, known)}")


@cache
def _adapter(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


@dataclass(frozen=True)
class Rule:
    """A mark for `Annotated`. It is given pydantic's `core_schema` module and the type's schema."""

    apply: Callable[[Any, Any], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return self.apply(core_schema, handler(source))


def within(low: int, high: int = MAX_NUMBER) -> Rule:
    return Rule(lambda _, number: {**number, "ge": low, "le": high})


def length(shortest: int, longest: int = MAX_NUMBER) -> Rule:
    return Rule(lambda _, items: {**items, "min_length": shortest, "max_length": longest})


def then(convert: Callable[[Any], object]) -> Rule:
    """Passes the value through a function, whose `ValueError` says what is wrong with it."""
    return Rule(lambda core, inner: core.no_info_after_validator_function(convert, inner))


def wanted(phrase: str) -> Rule:
    """Whatever is wrong with the value so far, the message is that it "must be" this."""
    error = {"custom_error_message": phrase, "custom_error_context": {"wanted": phrase}}
    return Rule(lambda core, inner: core.custom_error_schema(inner, "wanted", **error))


def one_of(*choices: str | None) -> Rule:
    message = wanted("one of " + ", ".join(map(describe, choices)))
    plain = [choice and str(choice) for choice in choices]
    return Rule(lambda core, _: message.apply(core, core.literal_schema(plain)))


def keyed(keys: Iterable[str], *, partial: bool = False) -> Rule:
    """A dict with these keys. Others are dropped, so that it is safe to loop over."""

    def apply(core: Any, table: Any) -> Any:
        field = core.typed_dict_field(table["values_schema"], required=not partial)
        return core.typed_dict_schema(dict.fromkeys(keys, field))

    return Rule(apply)


Count = Annotated[int, within(0)]
Seconds = Annotated[float, within(0), wanted("a number of seconds")]
