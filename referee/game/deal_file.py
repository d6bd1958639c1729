"""Given deals: a PBN file's `Deal` tags, or one deal string a line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from referee.errors import InputError
from referee.text import count_of, read_text
from spades_sdk.deals import Deal
from spades_sdk.pbn import IncompleteDealError, parse_deal

MAX_DEAL_FILE_BYTES = 8 * 1024 * 1024
MAX_DEALS = 100_000

# One pass over both, since a comment may hold a tag and a tag's value may hold `;` or `{`.
_TOKEN = re.compile(
    r"""
      (?P<comment> [%;\#].* | \{[^}]*+\} )
    | \[ \s*+ (?P<tag>\w++) \s*+ "(?P<value> .*? | [^"\[\]]*+ )" \s*+ \]
    | (?P<broken> [\[{].* )
    | (?P<text> [^\s\ufeff][^\n%;\#{]*+ )
    """,
    re.VERBOSE,
)
_DEAL_START = re.compile(r"[NESW]\s*:\s*\S*\.", re.IGNORECASE)
_DEAL_TAG = re.compile(r"\bdeal\b", re.IGNORECASE)


def load_deals(path: Path, warn: Callable[[str], None] = lambda _: None) -> tuple[Deal, ...]:
    """The file's whole deals in order, each once. Raises `InputError`, naming the line."""
    text = read_text(path, MAX_DEAL_FILE_BYTES)

    def refusal(offset: int, reason: object) -> InputError:
        line = text.count("\n", 0, offset) + 1
        return InputError(f"{path}, line {line}: {reason}")

    found: list[tuple[int, str]] = []
    try:
        for entry in _deal_strings(text):
            if len(found) == MAX_DEALS:
                raise refusal(entry[0], f"more than {MAX_DEALS:,} deals; split the file")
            found.append(entry)
    except _SyntaxError as error:
        raise refusal(*error.args) from None
    listed: list[Deal | None] = []
    for offset, deal in found:
        try:
            # In PBN a tag's value of "#" repeats the one before.
            listed.append(listed[-1] if deal == "#" and listed else _known_deal(deal))
        except ValueError as error:
            raise refusal(offset, error) from None
    whole = [deal for deal in listed if deal]
    if not whole:
        raise InputError(
            f"{path} holds no deals with all their cards; "
            'write one a line, or as [Deal "N:..."] tags'
        )
    if unknown := len(listed) - len(whole):
        warn(f"skipped {count_of(unknown, 'deal')} of {path} whose cards are not given")
    deals = tuple(dict.fromkeys(whole))
    if repeats := len(whole) - len(deals):
        warn(f"dropped {count_of(repeats, 'repeated deal')} of {path}, which leaves {len(deals):,}")
    return deals


def _known_deal(text: str) -> Deal | None:
    # In PBN, "##" starts a value that later boards inherit. The three others mean no value.
    if (text := text.strip().removeprefix("##")) in ("", "?", "-"):
        return None
    try:
        return parse_deal(text)
    except IncompleteDealError:
        return None


class _SyntaxError(Exception):
    """Its arguments are an offset in the text and what is wrong there."""


def _deal_strings(text: str) -> Iterator[tuple[int, str]]:
    """Each deal string with its offset."""
    after_tag = False
    for token in _TOKEN.finditer(text):
        if token["tag"]:
            after_tag = True
            if token["tag"].lower() == "deal":
                yield token.start(), token["value"]
        elif broken := token["broken"]:
            if broken.startswith("{"):
                raise _SyntaxError(token.start(), "this comment is never closed; add a }")
            raise _SyntaxError(token.start(), 'a tag is written [Name "value"], in straight quotes')
        elif token["text"] and (line := token["text"].strip().strip('",').strip()):
            # Auctions, play and score tables follow their tags as bare lines.
            if not after_tag or _DEAL_START.match(line):
                yield token.start(), line
            elif _DEAL_TAG.match(line):
                raise _SyntaxError(token.start(), 'a deal\'s tag is written [Deal "N:..."]')
