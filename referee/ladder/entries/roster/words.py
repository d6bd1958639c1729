"""What the words in a class list's cells say about them."""

from __future__ import annotations

import re
import unicodedata

from referee.ladder.store.queries import name_key

_PERSON = "(students?|pupils?|participants?|authors?|members?)"
# Matched against a heading's letters and digits, in lower case and without accents.
_ROLES = {
    "name": f"({_PERSON}?(full|display)?)names?|nom(complet)?|naam|nombre(completo|yapellidos?)?"
    "|nome(completo)?|namn|navn|imieinazwisko|adsoyad|фио|姓名|氏名|名前",
    "first": f"{_PERSON}?(first|given|fore)(names?)?|vorname|prenom|voornaam|fornamn|fornavn"
    "|imie|jmeno|etunimi|имя",
    "last": f"{_PERSON}?(last|family|sur)(names?)?|nachname|familienname|nomdefamille|apellidos?"
    "|achternaam|cognome|sobrenome|apelido|efternamn|e(ft|tt)ernavn|nazwisko|prijmeni|sukunimi"
    "|фамилия",
    "person": _PERSON,
    "team": "teams?(name)?",
}
_SUMMARY = re.compile(
    r"(points possible|max(imum)? points|(grand |sub)?totals?( students)?|(class )?average|median"
    r"|mean|gesamt|summe|anzahl|mittelwert|durchschnitt|max(imale|\.)? punkte|moyenne|promedio"
    r"|totale|totaal|razem|итого|合计|合計|student, test|test student)[:\s\d.,]*"
)
_LABEL = re.compile(
    r":|^\d|^#|^[-=_*`~. ]+$|\b(class|course|list|roster|section|term|semester|students?|names?"
    r"|e-?mail|id|total|exported|generated|printed|report)\b"
)
# Of a title, or of a heading in another language. Some are also names, so they only raise doubt.
_TITLE = re.compile(
    r"\b(spades|club|ladder|group|period|lab|intro\w*|programming|spring|summer|autumn|fall|winter"
    r"|klasse|kurs|classe|cours|clase|curso|list[ae]|schüler\w*|teilnehmer\w*|élèves?|étudiant\w*"
    r"|alumn[oa]s?|alun[oa]s?|estudiantes?|student\w*|leerling\w*|uczeń|oppilas|öğrenci)\b"
)
_NOTHING = re.compile(r"\W*|none|null|n/?a|no( \S+)?|missing|unknown|pending|tb[ad]")


def role_of(heading: str) -> str | None:
    """Which part of a name a column with this heading holds, if any."""
    letters = unicodedata.normalize("NFKD", name_key(heading[:100]))
    word = "".join(c for c in letters if c.isalnum() or c == "#")
    return next((role for role, words in _ROLES.items() if re.fullmatch(words, word)), None)


def is_address(cell: str) -> bool:
    return "@" in cell[1:]


def is_private(cell: str) -> bool:
    """Whether it holds an address, or a number such as 17, s104 or the one in "Ada (1042)"."""
    letters, digits = sum(map(str.isalpha, cell)), sum(map(str.isdigit, cell))
    is_number = digits > 3 or (digits > 0 and not letters) or (digits == 3 and letters <= digits)
    return is_number or is_address(cell)


def is_summary(cell: str) -> bool:
    """Whether it begins a row that gradebooks add to the students'."""
    return _SUMMARY.fullmatch(name_key(cell)) is not None


def is_label(cell: str) -> bool:
    """Whether it reads more like a title, a heading or a footer than like a name."""
    return _LABEL.search(name_key(cell)) is not None


def may_be_title(cell: str) -> bool:
    return is_label(cell) or bool(_TITLE.search(name_key(cell))) or any(map(role_of, cell.split()))


def is_nothing(cell: str) -> bool:
    """Whether it is empty, or stands in for a missing value."""
    return _NOTHING.fullmatch(name_key(cell)) is not None
