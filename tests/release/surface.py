"""The names that users type and import."""

import enum
import importlib
import inspect
import re
import tomllib
from pathlib import Path

import spades_sdk
from spades_sdk.v1 import spades_pb2, spades_pb2_grpc
from tests.release.pins import keys_of, unzipped
from tests.release.playing import run_json
from tests.support import run_inside

PUBLIC = (
    "referee.cli:main",
    "referee.stats.ratings:fit_ratings",
    "referee.stats.ratings:rate_against",
    "referee.viewer.page:render_page",
    "spades_bots.charlie:Charlie",
    "spades_bots.mason:Mason",
    "spades_bots.random:RandomBot",
)


def help_of(command):
    """The flags that `--help` lists, each with whether it takes a value, and its subcommands."""
    text = run_inside(*command.split(), "--help", env={"COLUMNS": "200"}).stdout
    flags = {}
    for term in re.findall(r"(?m)^  (-\S+(?: \S+)*)", text):
        words = term.replace(",", " ").split()
        flags |= {word: words[-1][0] != "-" for word in words if word[0] == "-"}
    listed = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    return {"flags": flags, "commands": dict.fromkeys(re.findall(r"(?m)^  (\S+)", listed), True)}


def helps_of(commands):
    return {command: help_of(command) for command in commands}


def observe_commands():
    ladder = (f"ladder {name}" for name in help_of("ladder")["commands"])
    return helps_of(["", *help_of("")["commands"], *ladder])


def find(name):
    module, _, path = name.partition(":")
    found = importlib.import_module(module)
    for part in path.split("."):
        found = getattr(found, part)
    return found


def parameters_of(function):
    """For each its name, its kind, and its default or None."""

    def shown(default):
        # The text of the default rules would change with every new rule.
        return "Rules()" if default == spades_sdk.Rules() else repr(default)

    return [
        [p.name, p.kind.name, None if p.default is p.empty else shown(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def observe_signatures():
    names = list(PUBLIC[:4])
    for name in spades_sdk.__all__:
        thing = getattr(spades_sdk, name)
        if callable(thing) and not (inspect.isclass(thing) and issubclass(thing, Exception)):
            # A view is made by the SDK, and an enum's signature is Python's own.
            if name != "View" and not isinstance(thing, enum.EnumType):
                names.append(f"spades_sdk:{name}")
            for key in attributes_of(thing):
                if inspect.isfunction(method := getattr(thing, key)) or inspect.ismethod(method):
                    names.append(f"spades_sdk:{name}.{key}")
    return {name: parameters_of(find(name)) for name in names}


def attributes_of(thing):
    """The public ones, without those that come from Python's own classes."""
    kinds = thing.__mro__ if inspect.isclass(thing) else ()
    own = [kind for kind in kinds if kind.__module__.startswith("spades_")]
    return sorted({key for kind in own for key in vars(kind) if not key.startswith("_")})


def recorded_view():
    Path("view.jsonl").write_bytes(unzipped("notes"))
    return spades_sdk.View.from_record("view.jsonl", game=0, hand=1, decision=30)


def observe_sdk():
    seen = {}
    for name in spades_sdk.__all__:
        thing = getattr(spades_sdk, name)
        seen[name] = dict.fromkeys(attributes_of(thing), True)
        if inspect.isclass(thing):
            seen[name] |= dict.fromkeys(getattr(thing, "__dataclass_fields__", ()), True)
            bases = (int, str, tuple, ValueError)
            seen[name]["is a"] = {b.__name__: True for b in bases if issubclass(thing, b)}
        if isinstance(thing, enum.EnumType):
            seen[name] |= {member.name: member.value for member in thing}
    seen["DECK"] = [[int(card), str(card), int(card.suit), card.rank] for card in spades_sdk.DECK]
    seen["bots"] = {name: issubclass(find(name), spades_sdk.Bot) for name in PUBLIC[4:]}
    return seen


def plain(value):
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value))
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, int | float | str | None) else True


def observe_view():
    view = recorded_view()
    seen = {"hands": plain(view.sample_hands())}
    for name, thing in {"view": view, "position": view.sample_position()}.items():
        seen[name] = {key: plain(getattr(thing, key)) for key in dir(thing) if key[0] != "_"}
    seen["choices"] = {name: str(find(name)().play(recorded_view())) for name in PUBLIC[4:]}
    return seen


def observe_wire():
    def message(described):
        fields = {
            f.name: [f.number, f.type, f.is_repeated, f.has_presence, getattr(kind, "name", None)]
            for f in described.fields
            for kind in [f.message_type or f.enum_type]
        }
        nested = {m.name: message(m) for m in described.nested_types}
        return fields | nested | enums(described)

    def enums(described):
        found = described.enum_types_by_name.items()
        return {name: {v.name: v.number for v in kind.values} for name, kind in found}

    file = spades_pb2.DESCRIPTOR
    calls = {
        m.full_name: [m.input_type.name, m.output_type.name, m.client_streaming, m.server_streaming]
        for service in file.services_by_name.values()
        for m in service.methods
    }
    stubs = {name: True for name in vars(spades_pb2_grpc) if "RefereeService" in name}
    messages = {name: message(kind) for name, kind in file.message_types_by_name.items()}
    return {"calls": calls, "stubs": stubs, "messages": messages, "enums": enums(file)}


def observe_functions():
    def rating(found):
        return [float(found.value), float(found.low), float(found.high), bool(found.connected)]

    results = {("a", "b"): [1, 0, 4, 1, 6], ("b", "c"): [2, 1, 3, 0, 5]}
    fits = [find(PUBLIC[1])("abcd", results, anchor) for anchor in (None, ("b", 1000.0))]
    alone = find(PUBLIC[2])([(1000.0, [1, 0, 4, 1, 6]), (1200.0, [4, 0, 2, 0, 1])])
    Path("page.jsonl").write_bytes(unzipped("notes"))
    pages = [find(PUBLIC[3])(Path("page.jsonl"), private_of=who) for who in (None, ())]
    return {
        "fit_ratings": [{name: rating(found) for name, found in fit.items()} for fit in fits],
        "rate_against": rating(alone),
        "render_page": [["<html" in page, "noter" in page, "hello " in page] for page in pages],
    }


def observe_new_ladder():
    run_inside("ladder", "invite", "fresh", "ada")
    return tomllib.loads(Path("fresh/ladder.toml").read_text(encoding="utf-8"))


def observe_doctor():
    return keys_of(run_json("ladder", "doctor"))


def observe_starters():
    seen = {}
    for language in ("python", "typescript", "go", "rust", "java"):
        run_inside("new", f"my-{language}", "--lang", language)
        manifest = Path(f"my-{language}/bot.toml").read_text(encoding="utf-8")
        seen[language] = tomllib.loads(manifest)["name"]
    return seen


PARTS = {
    "sdk": observe_sdk,
    "view": observe_view,
    "wire": observe_wire,
    "functions": observe_functions,
    "new ladder": observe_new_ladder,
    "doctor": observe_doctor,
    "starters": observe_starters,
}
