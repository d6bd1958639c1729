"""`referee ladder invite --roster`: class lists as spreadsheets save them."""

import csv
import io
import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from referee.errors import InputError, RefereeError
from referee.ladder.admin import invitations
from referee.ladder.entries import accounts
from referee.ladder.entries.roster import read_roster
from tests.ladder.host_support import host
from tests.ladder.support import quick_ladder
from tests.support import REFEREE, referee

NAMES = ["Zoë Müller", "Sam Lee"]
URL = "https://spades.example.org"


def read(text, encoding="utf-8"):
    Path("class.csv").write_bytes(text.encode(encoding))
    return read_roster(Path("class.csv"), ("name", "url", "token"))


@pytest.fixture
def ladder():
    ladder = quick_ladder("club", {"web": {"public_url": URL}})
    with closing(ladder.db):
        yield ladder


def owner_of(ladder, token):
    with ladder.db.read() as session:
        owner = accounts.authenticate(session, token)
    return owner and owner.name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_every_way_to_save_a_list_reads_alike(encoding, delimiter):
    text = "Class 7B||\r\n\r\nSURNAME|First name|E-mail\r\nMüller|Zoë|z@x.org\r\n||\r\nLee|Sam|\r\n"
    students = read(text.replace("|", delimiter), encoding).students
    assert [student.name for student in students] == NAMES
    assert students[0].cells == {"SURNAME": "Müller", "First name": "Zoë", "E-mail": "z@x.org"}


@pytest.mark.parametrize(
    ("text", "is_inferred"),
    [
        ("Name\nZoë Müller\nSam  Lee", False),
        ("ID,Student name,Team\n1,Zoë Müller,red\n2,Sam Lee,red", False),
        ("Name;Vorname\nMüller;Zoë\nLee;Sam", False),
        ("Name,Surname\nZoë,Müller\nSam,Lee", False),
        ("Name,First name\nZoë Müller,Zoë\nSam Lee,Sam", False),
        ("First,Last,Full name\nZ,M,Zoë Müller\nS,L,Sam Lee", False),
        ("Zoë Müller\nSam Lee\n", True),
        ("s1041,Zoë,Müller,z@x.org\ns1042,Sam,Lee,s@x.org", True),
        ("z@x.org;Zoë Müller;student\ns@x.org;Sam Lee;student", True),
        ("Zoë Müller,student\nSam Lee,student", True),
        ("Zoë Müller,z@x.org\nSam Lee,", True),
        ("Oppilas,Sähköposti\nZoë Müller,z@x.org\nSam Lee,s@x.org", True),
    ],
)
def test_names_are_found_and_an_inference_is_told(text, is_inferred):
    roster = read(text)
    assert [student.name for student in roster.students] == NAMES
    assert bool(roster.notes) == is_inferred


@pytest.mark.parametrize("text", ["Name\nLee, Sam", '"Lee, Sam",s@x.org', "Lee, Sam;s@x.org"])
def test_a_name_may_hold_a_comma(text):
    assert [student.name for student in read(text).students] == ["Lee, Sam"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists 0 students"),
        ("Name,Email\n", "lists 0 students"),
        ("Name\nSam Lee\nAda\nsam  LEE", "line 4: 'sam LEE' is on line 2 too"),
        ("Name,Email\n,a@x.org\nhouse,b@x.org", "(?s)line 2: it has no name.*line 3: 'house'"),
        ("Name,Email\nLee, Sam,s@x.org\nAda,a@x.org", "line 2: it has more cells"),
        ("Name\n" + "x" * 41, "line 2.*1 to 40 characters"),
        ('Name,Email\nAda,"a@x.org\nSam,s@x.org', "line 2.*quotation marks"),
        ("Class list,\nSam Lee,s@x.org\nAda King,a@x.org", "line 1.*may be a title"),
        ("a@x.org\nb@x.org", "cannot tell which column"),
        ("Ada,King,red\nSam,Lee,blue", "cannot tell which column"),
        ("Ada\n" * 5001, "1 to 5,000"),
        ("Name" + ",x" * 100 + "\nAda", "100 columns"),
        ("Ada\n" * 300_000, "1,024 KiB"),
    ],
    ids=range(13),
)
def test_a_faulty_list_is_refused_by_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.slow
def test_a_class_is_invited_and_then_its_late_students(ladder):
    roster = Path("class.csv")
    roster.write_text("Name,Token\nZoë Müller,=1+1\n@sam,\nGone,\n", encoding="utf-8")
    referee("ladder", "invite", "club", "--roster", roster, "--out", "first.csv")
    first = Path("first.csv")
    headings, zoe, sam, _ = csv.reader(io.StringIO(first.read_text(encoding="utf-8-sig")))
    assert headings == ["name", "Token 2", "url", "token"]
    assert zoe[:3] == ["Zoë Müller", "'=1+1", URL]
    assert sam[0] == "'@sam"
    assert first.stat().st_mode & 0o077 == 0

    with ladder.db.write() as session:
        accounts.revoke(session, "Gone")
    with roster.open("a") as file:
        file.write("Late,x\n")
    with pytest.raises(InputError, match="File exists; nobody was invited"):
        invitations.invite_roster(Path("club"), roster, first, as_json=False)
    done = host("invite", "club", "--roster", roster, "--json")
    (late,) = json.loads(done.stdout)["invitations"]
    assert json.loads(done.stdout)["left_out"] == ["Zoë Müller", "@sam", "Gone"]
    assert "were revoked: 'Gone'" in done.stderr
    tokens = zoe[3], sam[3], late["token"]
    assert [owner_of(ladder, token) for token in tokens] == ["Zoë Müller", "@sam", "Late"]


@pytest.mark.parametrize("who", [["--roster", "class.csv"], ["Ada"]])
@pytest.mark.slow
def test_nobody_is_invited_if_the_tokens_cannot_be_written(ladder, who):
    Path("class.csv").write_text("Ada\nSam\n")
    with Path("/dev/full").open("wb") as full:
        command = [*REFEREE, "ladder", "invite", "club", *who]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("No space left on device; nobody was invited\n")
    with ladder.db.read() as session:
        assert accounts.find_owner(session, "Ada") is None


def test_nobody_is_invited_if_a_name_is_taken_meanwhile(ladder, monkeypatch):
    def take_a_name(data):
        with ladder.db.write() as session:
            accounts.invite(session, "Sam")

    Path("class.csv").write_text("Ada\nSam\n")
    monkeypatch.setattr(invitations, "_print", take_a_name)
    with pytest.raises(RefereeError, match="none of these tokens works"):
        invitations.invite_roster(Path("club"), Path("class.csv"), None, as_json=False)
    with ladder.db.read() as session:
        assert accounts.find_owner(session, "Ada") is None
