"""Puts whole batches to a program with `ids = true`, which starts each answer with its id.

One thread writes the lines, another reads the answers and the main one replies, so that no full
pipe holds up an answer. A line that answers no open decision goes to the log.

The first decision of each kind is asked alone, where a missing flush or id can be named.
"""

from __future__ import annotations

import itertools
import sys
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from queue import SimpleQueue
from time import monotonic, perf_counter
from typing import Any, ClassVar

from spades_sdk.facts import KINDS
from spades_sdk.instances import SOONEST_REPLY, Answer, Instances, Question, Reply
from spades_sdk.stdio.adapter import GLANCE_SECONDS, Adapter
from spades_sdk.stdio.answers import read_answer, shown, text_of
from spades_sdk.stdio.lines import LineWriter, line_for
from spades_sdk.stdio.program import MAX_LINE_BYTES, ExitedError, Program
from spades_sdk.view import View
from spades_sdk.wire import StdioError

# Far from any bid, score or count that a stray line might start with, yet within 32 bits.
_FIRST_ID = 712_345_001
_LINES_A_WRITE = 32


class _IdProgram(Program):
    """Its next line is always the first answer to one of `open_ids`."""

    def __init__(self, command: Sequence[str], open_ids: set[str]) -> None:
        self._open_ids = open_ids
        super().__init__(command)

    def _keep(self, line: bytes) -> None:
        if not (text := text_of(line := line[:MAX_LINE_BYTES])):
            return
        if (id := text.split(maxsplit=1)[0]) in self._open_ids:
            self._open_ids.discard(id)
            self._lines.put(line)
        else:
            print(f"Ignored {shown(text)}, which starts with no open id", file=sys.stderr)


class IdAdapter(Adapter):
    def __init__(self, command: Sequence[str]) -> None:
        self._ids = map(str, itertools.count(_FIRST_ID))
        self._open_ids: set[str] = set()
        self._unsent: SimpleQueue[tuple[LineWriter, list[tuple[str, Question]]]] = SimpleQueue()
        super().__init__(command)
        threading.Thread(target=self._write, daemon=True).start()

    def has_answered(self, kind: int) -> bool:
        return KINDS.get(kind) in self._answered_kinds

    def send(self, writer: LineWriter, questions: list[Question]) -> dict[str, Question]:
        """Returns at once, with the questions by their ids."""
        by_id = {next(self._ids): question for question in questions}
        self._open_ids.update(by_id)
        self._unsent.put((writer, list(by_id.items())))
        return by_id

    def next_answer(self, seconds: float) -> tuple[str, str]:
        """An id and what follows it. The referee ends the wait, after about this long."""
        text = self.program.next_line(min(self._patience, seconds / 4))
        return _split(text or self._await_line(monotonic() + seconds * 3 / 4))

    def _start(self) -> Program:
        self._open_ids = set()
        return _IdProgram(self._command, self._open_ids)

    def _ask(self, view: View) -> Any:
        id = next(self._ids)
        self._open_ids.add(id)
        self.program.send(line := line_for(view, id))
        try:
            _, text = _split(self._await_answer(view, line))
        except ExitedError:
            if not self.program.input.closed:
                raise
            self._patience = GLANCE_SECONDS
            raise StdioError(
                f"printed no line that starts with the id {id}; "
                f"with ids = true, answer as in '{id} SA'"
            ) from None
        choice, note = read_answer(view.kind, text)
        self._answered_kinds.add(view.kind)
        view.note(note)
        return choice

    def _write(self) -> None:
        while True:
            writer, questions = self._unsent.get()
            for start in range(0, len(questions), _LINES_A_WRITE):
                some = questions[start : start + _LINES_A_WRITE]
                self.program.send("".join([writer.line(x[2], id) for id, x in some]).encode())


class Batches(Instances):
    """Replies fall due as they do for a Python bot, so a slow decision pays for its own time."""

    adapter: ClassVar[IdAdapter]

    @cached_property
    def _writer(self) -> LineWriter:
        return LineWriter(self._rules, self._options)

    def decide(self, questions: list[Question]) -> Iterator[Reply]:
        together = []
        for question in questions:
            if self.adapter.has_answered(question[2].kind):
                together.append(question)
            else:
                yield from self._decide_each([question])
        if together:
            yield from self._replies(self.adapter.send(self._writer, together))

    def _replies(self, unanswered: dict[str, Question]) -> Iterator[Reply]:
        seconds = View(next(iter(unanswered.values()))[2], self._rules, self._options).time_left
        while unanswered:
            answers: list[Answer] = []
            began = asked = done = perf_counter()
            due = began + self._reply_after
            while unanswered and done <= due and done - asked <= SOONEST_REPLY:
                if not answers:
                    id, text = self.adapter.next_answer(seconds)
                elif line := self.adapter.program.next_line(SOONEST_REPLY):
                    id, text = _split(line)
                else:
                    # Answers held back for one that never comes would share its blame.
                    break
                answers.append(self._answer(unanswered.pop(id), text))
                asked, done = done, perf_counter()
            yield Reply(answers, asked - began)

    def _answer(self, question: Question, text: str) -> Answer:
        key, _, decision = question
        view = View(decision, self._rules, self._options)
        try:
            choice, note = read_answer(KINDS[decision.kind], text)
        except StdioError as error:
            return key, error, view
        view.note(note)
        return key, choice, view


def _split(text: str) -> tuple[str, str]:
    id, *rest = text.split(maxsplit=1)
    return id, "".join(rest)
