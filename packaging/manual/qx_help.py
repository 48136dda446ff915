"""What qx says about itself in `--help` and `qx list`."""

import re
import subprocess
from dataclasses import dataclass

COMMAND = re.compile(r"^  ([a-z][\w-]*) ", re.MULTILINE)
OPTION = re.compile(r"^  (?:(-\w), )?(--[\w-]+)(?: (\S+))? +(.*)\n", re.MULTILINE)
CHOICES = re.compile(r"[a-z]\w*(, [a-z]\w*)*(,? or [a-z]\w*)?")


@dataclass
class Values:
    """What can stand in one place of a command line."""

    words: list[str]
    files: bool = False


@dataclass
class Option:
    letter: str  # "-o", or empty
    name: str
    placeholder: str  # empty if it takes no value
    help: str
    values: Values

    @property
    def spellings(self) -> list[str]:
        return [self.letter, self.name] if self.letter else [self.name]


@dataclass
class Command:
    name: str
    usage: str
    summary: str
    options: list[Option]
    operands: Values
    notes: list[str]
    examples: list[str]


@dataclass
class Help:
    version: str
    summary: str
    notes: list[str]
    commands: list[Command]
    operations: dict[str, str]  # each with its profiles


def ask(qx: str, *arguments: str) -> str:
    return subprocess.check_output([qx, *arguments], encoding="utf-8")


def listed(qx: str, topic: str) -> dict[str, str]:
    rows = (line.partition(" ") for line in ask(qx, "list", topic).splitlines())
    return {name: rest.strip() for name, _, rest in rows}


def choices_in(text: str) -> list[str]:
    """The names in help such as "a, b (default) or c", or "a: one thing; b or c: another"."""
    lists = []
    for clause in text.replace(" (default)", "").split("; "):
        lists += [part for part in clause.split(": ") if CHOICES.fullmatch(part)][:1]
    if not any(" or " in each for each in lists):
        return []
    return [word for each in lists for word in re.split(r",? or |, ", each)]


def values_of(name: str, placeholder: str, text: str, known: dict[str, list[str]]) -> Values:
    if name == "--port" and placeholder == "PORT":
        return Values(known["--port"] + known["wrong"], files=True)
    files = re.search("FILE|PATH|DIR|DEVICE|COMMAND", placeholder) is not None
    return Values([] if files else choices_in(text) or known.get(name, []), files)


def operands_of(usage: str) -> Values:
    first = usage.partition(" ")[0]
    if re.fullmatch(r"[a-z]+(\|[a-z]+)+", first):
        return Values(first.split("|"))
    return Values([], files=first.lstrip("[")[:1].isupper())


def read_command(qx: str, name: str, known: dict[str, list[str]]) -> Command:
    text, _, examples = ask(qx, name, "--help").partition("\nexample:\n")
    options = [
        Option(letter, long, placeholder, said, values_of(long, placeholder, said, known))
        for letter, long, placeholder, said in OPTION.findall(text)
    ]
    usage, summary, *notes = re.split(r"\n\n+", OPTION.sub("", text).strip())
    usage = usage.removeprefix(f"usage: qx {name}").strip()
    shown = [line.strip() for line in examples.strip().splitlines()]
    return Command(name, usage, summary.rstrip("."), options, operands_of(usage), notes, shown)


def read(qx: str, backends: list[str]) -> Help:
    """`qx list ports` leaves out the back ends that this processor lacks, so they are given."""
    operations = listed(qx, "ops")
    known = {
        "--op": list(operations),
        "--profile": list(listed(qx, "profiles")),
        "--port": sorted({*listed(qx, "ports"), *backends}),
        "wrong": [f"wrong:{name}" for name in listed(qx, "mistakes")],
    }
    overview = ask(qx, "--help")
    title, _usage, table, *notes = overview.strip().split("\n\n")
    return Help(
        version=ask(qx, "--version").split()[-1],
        summary=title.removeprefix("qx: "),
        notes=notes,
        commands=[read_command(qx, name, known) for name in COMMAND.findall(table)],
        operations=operations,
    )
