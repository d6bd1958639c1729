"""`referee ladder invite --roster`: class lists as spreadsheets save them."""

import csv
import io
import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import InputError, RefereeError
from referee.ladder.admin import invitations
from referee.ladder.entries import accounts
from referee.ladder.entries.roster import read_roster
from tests.ladder.host_support import host
from tests.ladder.support import quick_ladder
from tests.support import REFEREE, referee

NAMES = ["Zoë Müller", "Sam Lee"]
URL = "https://spades.example.org"


def read(text, encoding="utf-8", chosen=(), file="class.csv"):
    Path(file).write_bytes(text.encode(encoding))
    return read_roster(Path(file), ("name", "url", "token"), chosen)


def names_in(text, *more, **keywords):
    return [student.name for student in read(text, *more, **keywords).students]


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
        ("s1041,Zoë Müller,z@x.org\ns1042,Sam Lee,s@x.org", True),
        ("z@x.org;Zoë Müller;student\ns@x.org;Sam Lee;student", True),
        ("Zoë Müller,student\nSam Lee,student", True),
        ("Zoë Müller,z@x.org\nSam Lee,", True),
        ("Zoë Müller,none\nSam Lee,s@x.org", True),
        ("Zoë Müller,no email\nSam Lee,s@x.org", True),
        ("Name,Email\nZoë Müller,z@x.org,paid\nSam Lee,s@x.org", False),
        ("Nr,Name,Test\n,Maximale Punkte,9\n1,Zoë Müller,7\n2,Sam Lee,9\nSumme,2,16", True),
        ("Zoë Müller,,\nSam Lee,,\nTotal: 2,,", True),
        ("Student #,Last Name,First Name,Email\n1041,Müller,Zoë,z@x.org\n7,Lee,Sam,s@x.org", False),
        ("Student,Name,Email\n1041,Zoë Müller,z@x.org\n1042,Sam Lee,s@x.org", False),
        ("Student,Name\nzmuller,Zoë Müller\nslee,Sam Lee", False),
        ("Name,,\nZoë Müller,,\nSam Lee,,", False),
        ("Name\nZoë Müller;;\nSam Lee;;", False),
        ("Name,Email,\nZoë Müller,z@x.org,late\nSam Lee,s@x.org,,", False),
        ("Nr;Nazwisko;Imię;\n1;Müller;Zoë;\n2;Lee;Sam;", False),
        ("Apellidos;Nombre\nMüller;Zoë\nLee;Sam", False),
        ("Student,ID,Quiz\n  Points Possible,,10\nZoë Müller,1041,7\nSam Lee,1042,9", True),
        ("Students\n\nName\tEmail\nZoë Müller\tz@x.org\nName\tEmail\nSam Lee\t\nTotal\t2", True),
        ("Spades, autumn\nName\nZoë Müller\nSam Lee", True),
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_clear_names_are_taken_and_what_was_left_out_is_told(text, is_inferred, separator):
    roster = read(text.replace(",", separator), file="class.xls")
    assert [student.name for student in roster.students] == NAMES
    assert bool(roster.notes) == is_inferred


@pytest.mark.parametrize(
    ("text", "candidates", "chosen"),
    [
        ("Oppilas,Sähköposti\nZoë Müller,z@x.org\nSam Lee,s@x.org", "'Oppilas'", ["oppilas"]),
        (
            "Teljes Név;Cím\nZoë Müller;z@x.org\nSam Lee;s@x.org",
            "'Teljes Név'",
            ["Teljes Név"],
        ),
        ("Nom Prénom\nZoë Müller\nSam Lee", "'Nom Prénom'", ["Nom Prénom"]),
        ("CS 101 Monday\nZoë Müller\nSam Lee", "line 1: 'CS 101", ["CS 101 Monday"]),
        ("Koko nimi\nZoë Müller\nSam Lee", "'Koko nimi'", ["Koko nimi"]),
        ("Lista\nAd;Soyad\nZoë;Müller\nSam;Lee", "(?s)'Ad'.*'Soyad'", ["Ad", "Soyad"]),
        ("s1041,Zoë,Müller\ns1042,Sam,Lee", "(?s)column 2: 'Zoë'.*column 3", ["2", "3"]),
        ("Name,Name\nZoë Müller,red\nSam Lee,blue", "(?s)column 1.*column 2", ["1"]),
        (
            "identifier,github_username,github_id,name\nZoë Müller,zm,1041,\nSam Lee,sl,1042,",
            "(?s)'identifier'.*'github_username'",
            ["identifier"],
        ),
    ],
)
def test_an_unclear_list_needs_its_column_named(text, candidates, chosen):
    with pytest.raises(InputError, match=candidates) as refusal:
        read(text)
    assert "--name-column" in str(refusal.value) and "1041" not in str(refusal.value)
    assert names_in(text, chosen=chosen) == NAMES
    with pytest.raises(InputError, match="no column is headed 'Who'"):
        read(text, chosen=["Who"])


@given(
    st.lists(st.sampled_from(["Name", "Student", "Student #", "Team", "First", "Last", "ID"])),
    st.permutations(["{}", "10{n}42", "s{n}@x.org", "{} (20{n}31)", "a{n}23", ""]),
    st.sampled_from([[], ["1"], ["2"], ["Name"]]),
)
@settings(derandomize=True)
def test_no_number_or_address_becomes_a_name(headings, cells, chosen):
    cells = cells[: len(headings) or None]
    rows = [[cell.format(name, n=n) for cell in cells] for n, name in enumerate(NAMES)]
    try:
        names = names_in("\n".join(map(",".join, [headings, *rows])), chosen=chosen)
    except InputError:
        return
    assert not set("".join(names)) & set("@0123456789")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Łucja Żółta", "cp1250"),
        ("José Núñez", "mac_roman"),
        ("Иван Петров", "cp1251"),
        ("François Lefèvre", "cp1252"),
    ],
)
def test_a_list_in_an_older_encoding_is_read(name, encoding):
    assert names_in(f"Name\n{name}\n", encoding) == [name]


def test_a_list_that_reads_well_in_two_encodings_is_refused():
    with pytest.raises(InputError, match=r"encoding.*could be.*UTF-8"):
        read("Name\nJosé Núñez\n", "cp1252")


def test_a_refused_list_makes_no_ladder_and_no_file():
    Path("class.csv").write_text("Who,Login\nAda King,ak\nSam Lee,sl\n")
    command = ["ladder", "invite", "club", "--roster", "class.csv", "--out", "tokens.csv"]
    assert subprocess.run([*REFEREE, *command], capture_output=True).returncode == 2
    assert not Path("club").exists() and not Path("tokens.csv").exists()
    referee(*command, "--name-column", "Who")
    assert "\nAda King,ak," in Path("tokens.csv").read_text(encoding="utf-8")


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
        ("Class list\nSam Lee\nAda King", "line 1.*may be a title"),
        ("Spades Club\nSam Lee\nAda King", "line 1.*may be a title"),
        ("Hill School\n\nSam Lee\nAda King", "line 1.*may be a title"),
        ("Name\nSam Lee\nAda King\nYhteensä: 2", "line 4: 'Yhteensä: 2' does not look like"),
        ("Name,ID\nSam Lee,1041\nAda King,1042\n2 students", "line 4.*does not look like"),
        ("Name\nSam Lee\nAda King\ns1042", "line 4.*a number or an address"),
        ("Student,Email\n1041,a@x.org\n1042,b@x.org", "numbers and addresses will not do"),
        ("a@x.org\nb@x.org", "numbers and addresses will not do"),
        ("Ada,King,red\nSam,Lee,blue", "no column clearly holds"),
        ("Name\n-----\nSam Lee\nAda King", "line 2.*does not look like"),
        ("PK\x03\x04", "a workbook"),
        ("Ada\n" * 5001, "1 to 5,000"),
        ("Name" + ",x" * 100 + "\nAda", "100 columns"),
        ("Ada\n" * 300_000, "1,024 KiB"),
    ],
    ids=range(22),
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
