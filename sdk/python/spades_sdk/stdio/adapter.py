"""Puts decisions to a program one at a time, and says what is wrong with its output."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

from spades_sdk.stdio.answers import LOG_ADVICE, read_answer, shown, text_of
from spades_sdk.stdio.lines import line_for
from spades_sdk.stdio.program import ExitedError, Program
from spades_sdk.view import View
from spades_sdk.wire import StdioError

_LONGEST_START_SECONDS = 20.0
_SUSPICIOUS_SECONDS = 1.0
GLANCE_SECONDS = 0.02
_AFTERTHOUGHT_SECONDS = 0.25
_FLUSH = "flush standard output after each answer"


class Adapter:
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._answered_kinds: set[str] = set()
        self._patience = _SUSPICIOUS_SECONDS
        self._has_hinted = False
        self.program = self._start()
        self.program.await_start(_LONGEST_START_SECONDS)

    def decide(self, view: View) -> Any:
        began = monotonic()
        try:
            choice = self._ask(view)
        except StdioError:
            self._restart(began + view.time_left)  # Nothing more that it prints can be trusted.
            raise
        if self.program.input.closed:
            self._restart(began + view.time_left)
        return choice

    def _start(self) -> Program:
        return Program(self._command)

    def _restart(self, deadline: float) -> None:
        self.program.kill()
        self.program = self._start()
        self.program.await_start(min((deadline - monotonic()) / 2, _LONGEST_START_SECONDS))

    def _ask(self, view: View) -> Any:
        program, line, began = self.program, line_for(view), monotonic()
        if early := program.next_line(0):
            raise StdioError(f"printed an extra line, {shown(early)}, unasked; {LOG_ADVICE}")
        program.send(line)
        text = self._await_answer(view, line)
        choice, note = read_answer(view.kind, text)
        # Lines carry no ids, so the next question must wait until this answer is surely over.
        spare = min(_AFTERTHOUGHT_SECONDS, (view.time_left - (monotonic() - began)) / 4)
        extra = None
        if not program.await_reading(spare) and view.kind not in self._answered_kinds:
            with suppress(ExitedError):
                extra = program.next_line(min(spare, GLANCE_SECONDS))
        if extra := extra or program.unread_line():
            raise StdioError(
                f"printed an extra line, {shown(extra)}, after {shown(text)}; "
                f"answer with one line, and {LOG_ADVICE}"
            )
        self._answered_kinds.add(view.kind)
        view.note(note)
        return choice

    def _await_answer(self, view: View, line: bytes) -> str:
        program, deadline = self.program, monotonic() + view.time_left
        if text := program.next_line(min(self._patience, view.time_left / 4)):
            return text
        is_untried = view.kind not in self._answered_kinds
        if is_untried and not program.is_busy and (text := self._try_for_buffering(line, deadline)):
            return text
        return self._await_line(deadline)

    def _await_line(self, deadline: float) -> str:
        """Leaves a hint in the log if the time is about to run out."""
        program = self.program
        if math.isfinite(deadline) and (text := program.next_line((deadline - monotonic()) * 0.8)):
            return text
        if not (self._has_hinted or program.is_busy):
            self._has_hinted = True
            hint = f"No answer yet. A bot must end its line with a newline, and {_FLUSH}."
            print(hint, file=sys.stderr, flush=True)
        return program.next_line(None) or ""

    def _try_for_buffering(self, line: bytes, deadline: float) -> str | None:
        """Raises if the answer is held back. A program that is only slow is left undisturbed.

        A second copy gets the same line and then the end of its input, which empties a buffer.
        Only if that copy overtakes the first is the first one's input closed too.
        """
        program, copy = self.program, Program(self._command, quiet=True)
        try:
            copy.send(line)
            copy.close_input()
            while not copy.has_exited and monotonic() < deadline - _AFTERTHOUGHT_SECONDS:
                if text := program.next_line(GLANCE_SECONDS):
                    return text
            if (text := program.next_line(GLANCE_SECONDS)) or not copy.unread_line():
                return text
        finally:
            copy.kill()
        if unfinished := text_of(program.unfinished):
            raise StdioError(f"printed {shown(unfinished)} without a newline; end the line")
        if program.is_busy:
            return None
        program.close_input()
        if held := program.next_line(_AFTERTHOUGHT_SECONDS):
            self._patience = GLANCE_SECONDS
            raise StdioError(
                f"did not flush: its answer {shown(held)} came only when its input was closed; "
                f"read one line at a time, and {_FLUSH}"
            )
        return None
