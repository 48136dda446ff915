"""qx's help as a man page."""

from collections.abc import Iterator

from qx_help import Command, Help

# Typeset, these would no longer paste into a shell.
ESCAPES = str.maketrans(
    {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti"}
)


def text(words: str) -> str:
    return "\n".join(rf"\&{line.strip().translate(ESCAPES)}" for line in words.splitlines())


def bold(words: str) -> str:
    return rf"\fB{text(words)}\fR"


def section_of(command: Command) -> Iterator[str]:
    yield f'.SS "qx {text(command.name)}"'
    yield f"{bold('qx ' + command.name)} {text(command.usage)}"
    for paragraph in [command.summary + ".", *command.notes]:
        yield from [".PP", text(paragraph)]
    for option in command.options:
        value = rf" \fI{text(option.placeholder)}\fR" if option.placeholder else ""
        yield from [".TP", ", ".join(map(bold, option.spellings)) + value, text(option.help)]
    for example in command.examples:
        yield from [".TP", "Example:", text(example)]


def lines(qx: Help) -> Iterator[str]:
    yield f'.TH QX 1 "" "qexact {qx.version}" "User Commands"'
    yield from [".nh", ".ad l"]
    yield from [".SH NAME", rf"qx \- {qx.summary.translate(ESCAPES)}"]
    yield from [".SH SYNOPSIS", r"\fBqx\fR \fICOMMAND\fR [\fIarguments\fR]"]
    yield ".SH DESCRIPTION"
    for command in qx.commands:
        yield from [".TP 12", bold(command.name), text(command.summary + ".")]
    for note in qx.notes:
        yield from [".PP", text(note)]
    yield ".SH COMMANDS"
    for command in qx.commands:
        yield from section_of(command)
    yield from ['.SH "OPERATIONS AND THEIR PROFILES"', ".PD 0"]
    for name, profiles in qx.operations.items():
        yield from [".TP 22", bold(name), text(profiles)]
    yield from [".PD", ".SH FILES", "Under the prefix of the installation:"]
    yield from [".TP", bold("share/doc/qexact/docs"), "The manual."]
    yield from [".TP", bold("share/qexact/vectors"), "Vector files for qx verify."]
