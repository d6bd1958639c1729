"""Given deals: a PBN file's `Deal` tags, or one deal string a line."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from referee.errors import InputError, RefereeError
from referee.files import is_stream, size_of, written_whole
from referee.text import count_of, read_text, shorten
from spades_sdk.deals import Deal
from spades_sdk.pbn import IncompleteDealError, format_deal, parse_deal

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
# Four suits of ranks. The picture card and the length tell a hand from a date or a version.
_HAND = re.compile(
    r"(?<![\w.]) (?=[\w.,-]{13}) (?=[\d.,-]{0,16}[TJQKA]) (?:[\dTJQKA-]{0,14}+[.,]){3}",
    re.IGNORECASE | re.VERBOSE,
)
_LINES_NAMED = 5


def load_deals(path: Path, warn: Callable[[str], None] = lambda _: None) -> tuple[Deal, ...]:
    """The file's whole deals in order, each once. Raises `InputError`, naming the line."""
    text = read_text(path, MAX_DEAL_FILE_BYTES)

    def line_at(offset: int) -> int:
        return text.count("\n", 0, offset) + 1

    def refusal(offset: int, reason: object) -> InputError:
        return InputError(f"{path}, line {line_at(offset)}: {reason}")

    def lines_at(offsets: Sequence[int]) -> str:
        lines = ", ".join(str(line_at(offset)) for offset in offsets[:_LINES_NAMED])
        more = " and more" if offsets[_LINES_NAMED:] else ""
        return f"line{'s' if offsets[1:] else ''} {lines}{more}"

    found: list[tuple[int, str]] = []
    commented: list[int] = []
    try:
        for entry in _deal_strings(text, commented.append):
            if len(found) == MAX_DEALS:
                raise refusal(entry[0], f"more than {MAX_DEALS:,} deals; split the file")
            found.append(entry)
    except _SyntaxError as error:
        raise refusal(*error.args) from None
    deals: dict[Deal, None] = {}
    unknown: list[int] = []
    repeats: list[int] = []
    deal = None
    for offset, written in found:
        try:
            # In PBN a tag's value of "#" repeats the one before.
            if written != "#" or not (deals or unknown):
                deal = _known_deal(written)
        except ValueError as error:
            raise refusal(offset, error) from None
        if deal is None:
            unknown.append(offset)
        elif deal in deals:
            repeats.append(offset)
        else:
            deals[deal] = None
    if commented:
        warn(f"skipped the cards in comments of {path} ({lines_at(commented)})")
    if not deals:
        raise InputError(
            f"{path} holds no deals with all their cards; "
            'write one a line, or as [Deal "N:..."] tags'
        )
    if unknown:
        skipped = count_of(len(unknown), "deal")
        warn(f"skipped {skipped} of {path} whose cards are not given ({lines_at(unknown)})")
    if repeats:
        dropped = count_of(len(repeats), "repeated deal")
        warn(f"dropped {dropped} of {path} ({lines_at(repeats)}), which leaves {len(deals):,}")
    return tuple(deals)


def check_new_file(path: Path) -> None:
    """Make its folder, or refuse a path at which deals cannot be saved without a loss."""
    try:
        if path.is_dir():
            raise InputError(f"--out {path} is a folder; name a file")
        if is_stream(path):
            return
        if size_of(path):
            raise InputError(f"{path} exists and is never overwritten; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another --out") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied; choose another --out")


def save_deals(path: Path, deals: Sequence[Deal], comments: Sequence[str]) -> None:
    lines = [*(f"# {comment}" for comment in comments), *map(format_deal, deals)]
    check_new_file(path)
    try:
        with written_whole(path) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())
    except OSError as error:
        raise RefereeError(f"cannot write {path}: {error.strerror}") from None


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


def _deal_strings(text: str, in_comment: Callable[[int], None]) -> Iterator[tuple[int, str]]:
    """Each deal string with its offset. Whatever else is passed over is searched for cards."""
    after_tag = False
    for token in _TOKEN.finditer(text):
        after_tag |= bool(token["tag"])
        line = (token["text"] or "").strip().strip('",').strip()
        if broken := token["broken"]:
            if broken.startswith("{"):
                raise _SyntaxError(token.start(), "this comment is never closed; add a }")
            raise _SyntaxError(token.start(), 'a tag is written [Name "value"], in straight quotes')
        if (token["tag"] or "").lower() == "deal":
            yield token.start(), token["value"]
        # Auctions, play and score tables follow their tags as bare lines.
        elif line and (not after_tag or _DEAL_START.match(line)):
            yield token.start(), line
        elif _DEAL_TAG.match(line):
            raise _SyntaxError(token.start(), 'a deal\'s tag is written [Deal "N:..."]')
        elif hand := _HAND.search(token[0]):
            if not token["comment"]:
                raise _SyntaxError(token.start(), _why_unread(token["tag"], token["value"]))
            in_comment(token.start() + hand.start())


def _why_unread(tag: str | None, value: str) -> str:
    if not tag:
        return 'a deal must start its line, as N:..., or be in a tag, as [Deal "N:..."]'
    if _DEAL_START.match(value.strip()):
        return f'a deal\'s tag is written [Deal "N:..."], not {shorten(tag)!r}'
    return f'the tag {shorten(tag)!r} runs into a deal; end it with "] and write [Deal "N:..."]'
