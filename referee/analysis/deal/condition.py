"""A condition on a hand, typed as a Python expression.

It is checked and tidied as a syntax tree, and then compiled. What is left out could run for ever,
or would quietly mean something else than it seems to.
"""

from __future__ import annotations

import ast
import operator
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from referee.errors import InputError
from referee.text import printable, quoted, shorten, suggestion
from spades_sdk import DECK, Suit
from spades_sdk.spelling import read_holding

MAX_LENGTH = 500
NAMES = ("hand", "clubs", "diamonds", "hearts", "spades", "hcp")

_MOST_LOOPS = 3
_EXAMPLE = "\"'SA' in hand and spades <= 2\""
_MEANINGS = "hand holds cards such as 'SA'; spades, hearts, diamonds, clubs and hcp are numbers"
_FUNCTIONS = {each.__name__: each for each in (abs, all, any, len, max, min, set, sorted, str, sum)}
_ATTRIBUTES = ("rank", "suit", "startswith", "endswith", *Suit.__members__)
# On text or a list, these two could fill the memory.
_ON_NUMBERS = {ast.Mult: operator.mul, ast.Mod: operator.mod}
_SYNTAX = (
    *(ast.BoolOp, ast.boolop, ast.Compare, ast.cmpop, ast.IfExp, ast.UnaryOp, ast.Not, ast.USub),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Div, ast.FloorDiv, *_ON_NUMBERS),
    *(ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Slice, ast.Call, ast.keyword),
    *(ast.Tuple, ast.List, ast.Set, ast.GeneratorExp, ast.ListComp, ast.SetComp),
    *(ast.comprehension, ast.expr_context),
)


class CardName(str):
    """A card as text, with the SDK's `suit` and `rank`."""

    suit: Suit
    rank: int


def _named(number: int) -> CardName:
    name = CardName(DECK[number])
    name.suit, name.rank = DECK[number].suit, DECK[number].rank
    return name


CARD_NAMES = tuple(map(_named, range(len(DECK))))
_IS_CARD = frozenset(CARD_NAMES)


class Held(tuple[CardName, ...]):
    def __contains__(self, card: object) -> bool:
        if card not in _IS_CARD:
            raise ValueError(f"{card!r} is not one card")
        return tuple.__contains__(self, card)


class Condition:
    """Raises `InputError` for text that is no condition."""

    def __init__(self, text: str) -> None:
        tree = _parse(text.strip())
        _check(tree)
        self.text = " ".join(text.split())
        function = ast.parse(f"lambda {', '.join(NAMES)}: 0", mode="eval")
        assert isinstance(function.body, ast.Lambda)
        function.body.body = _Guard().visit(_Tidy(tree).visit(tree))
        known: dict[str, Any] = {"__builtins__": _FUNCTIONS, "Suit": Suit}
        known |= {op.__name__: partial(_on_numbers, op) for op in _ON_NUMBERS.values()}
        with warnings.catch_warnings(action="ignore"):
            code = compile(ast.fix_missing_locations(function), "--where", "eval")
        self._function = eval(code, known)

    def is_met(self, cards: Iterable[CardName], counts: Sequence[int]) -> bool:
        """`counts` are the values of the other `NAMES`."""
        try:
            answer = self._function(Held(cards), *counts)
        except Exception as error:
            raise _refusal(f"fails ({shorten(str(error), 100)}); {_MEANINGS}") from None
        if answer is True or answer is False:
            return answer
        raise _refusal(
            f"gives {shorten(repr(answer), 40)}, not True or False; "
            f"compare each part with something, as in {_EXAMPLE}"
        )


def _refusal(problem: str) -> InputError:
    return InputError(f"--where {printable(problem)}")


def _parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise _refusal(f"has at most {MAX_LENGTH} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.replace("\n", " "), mode="eval").body
            ast.unparse(tree)  # Too deep a tree fails here, and so nowhere later.
            return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        has_lone_equals = re.search(r"(?<![=!<>])=(?!=)", text)
        fix = "compare with ==, !=, <= or >=" if has_lone_equals else f"write it like {_EXAMPLE}"
        raise _refusal(f"is not a Python expression: {shorten(text)!r}; {fix}") from None


def _check(tree: ast.expr) -> None:
    if _depth_of_loops(tree) > _MOST_LOOPS:
        raise _refusal(f"has too many loops; nest at most {_MOST_LOOPS}")
    for node in ast.walk(tree):
        if isinstance(node, ast.BitAnd | ast.BitOr | ast.Invert):
            raise _refusal("takes the words and, or and not, in place of &, | and ~")
        if not isinstance(node, _SYNTAX):
            raise _refusal(
                f"cannot use Python's {type(node).__name__}; it takes comparisons, "
                "and, or, not, + - * / % and comprehensions"
            )
        if isinstance(node, ast.Attribute) and node.attr not in _ATTRIBUTES:
            raise _refusal(f"has no .{node.attr}; {_MEANINGS}, and a card has .suit and .rank")
        if isinstance(node, ast.BoolOp):
            _check_parts(node)
        if isinstance(node, ast.Compare):
            _check_comparison(node)


def _depth_of_loops(node: ast.AST) -> int:
    inner = max(map(_depth_of_loops, ast.iter_child_nodes(node)), default=0)
    return inner + len(getattr(node, "generators", ()))


def _check_parts(node: ast.BoolOp) -> None:
    """Python takes `'SA' and 'SK' in hand` to say nothing of the ace."""
    for part in node.values:
        if isinstance(part, ast.Constant | ast.Name):
            raise _refusal(
                f"has {ast.unparse(part)} as a whole part of the condition; spell out each part, "
                "as in \"'SA' in hand and 'SK' in hand\""
            )


def _check_comparison(node: ast.Compare) -> None:
    """As text a king is above an ace, and `card.suit == spades` compares with a length."""
    sides = [node.left, *node.comparators]
    values = [each for side in sides for each in getattr(side, "elts", [side])]
    attributes = {side.attr for side in sides if isinstance(side, ast.Attribute)}
    is_ordered = any(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in node.ops)
    if (
        (is_ordered and any(map(_is_text, sides)))
        or (attributes & {"rank", "suit"} and any(map(_is_text, values)))
        or ("suit" in attributes and any(getattr(x, "id", "").lower() in NAMES for x in values))
    ):
        raise _refusal(
            f"cannot compare {shorten(ast.unparse(node))}; "
            "write it like card.rank >= 12 or card.suit == Suit.SPADES"
        )


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


class _Tidy(ast.NodeTransformer):
    """Spells cards and names one way, and refuses unknown names."""

    def __init__(self, tree: ast.expr) -> None:
        names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
        self._variables = {name.id for name in names if isinstance(name.ctx, ast.Store)}

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, str):
            return node
        return ast.Constant(_card_in(node.value) or node.value.upper().replace("10", "T"))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._variables or node.id == "Suit":
            return node
        if (name := node.id.lower()) in (*NAMES, *_FUNCTIONS):
            return ast.Name(name, ast.Load())
        if card := _card_in(node.id):  # A shell may have taken its quotes.
            return ast.Constant(card)
        fix = suggestion(name, (*NAMES, *_FUNCTIONS))
        raise _refusal(f"has the unknown name {quoted(node.id)}; {fix}")

    def visit_Is(self, _: ast.Is) -> ast.Eq:
        return ast.Eq()

    def visit_IsNot(self, _: ast.IsNot) -> ast.NotEq:
        return ast.NotEq()


class _Guard(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        for kind, function in _ON_NUMBERS.items():
            if isinstance(node.op, kind):
                name = ast.Name(function.__name__, ast.Load())
                return ast.Call(name, [node.left, node.right], [])
        return node


def _on_numbers(function: Callable[[Any, Any], Any], left: object, right: object) -> Any:
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        raise TypeError("* and % take numbers")
    return function(left, right)


def _card_in(text: str) -> str | None:
    with suppress(ValueError):
        (card,) = read_holding(text)
        return str(card)
    return None
