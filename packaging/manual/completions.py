"""qx's help as completions for bash, zsh and fish."""

import re
from collections.abc import Iterator
from shlex import quote

from qx_help import Command, Help, Option, Values

BASH_START = r"""# Completions of qx for bash.

# Offers the words of $1 for $current. With a second argument, files if none of them fits.
_qx_offer() {
    local word
    for word in $1; do
        # Bash replaces only what follows the last colon.
        [[ $word == "$current"* ]] && COMPREPLY+=("${word#"${current%"${current##*:}"}"}")
    done
    [[ -z ${2-} ]] || compopt -o default
}

_qx() {
    # COMP_WORDS is split at colons and equals signs too.
    local IFS=$' \t\n' line=${COMP_LINE:0:COMP_POINT} words
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    local count=${#words[@]}
    local current=${words[count - 1]} previous=${words[count - 2]} command=${words[1]}
    if [[ $current == --*=* ]]; then
        previous=${current%%=*} current=${current##*=}
    elif [[ $current == -* ]]; then
        previous=-
    fi
    ((count > 2)) || command=
    COMPREPLY=()
    case "$command $previous" in"""


def bash_case(patterns: list[str], values: Values) -> str:
    files = " files" if values.files else ""
    return f"    {'|'.join(patterns)}) _qx_offer {quote(' '.join(values.words))}{files} ;;"


def bash(qx: Help) -> Iterator[str]:
    yield BASH_START
    yield bash_case(["' -'"], Values(["--help", "--version"]))
    yield bash_case(["' '*"], Values([command.name for command in qx.commands]))
    for command in qx.commands:
        names = [option.name for option in command.options]
        yield bash_case([quote(f"{command.name} -")], Values([*names, "--help"]))
        for option in command.options:
            if option.placeholder:
                patterns = [quote(f"{command.name} {each}") for each in option.spellings]
                yield bash_case(patterns, option.values)
        yield bash_case([quote(f"{command.name} ") + "*"], command.operands)
    yield from ["    esac", "}", "", "complete -F _qx qx"]


ZSH_START = """#compdef qx

_qx_words_or_files() {
    compadd "$@" || _files
}
"""


def zsh_text(text: str) -> str:
    return re.sub(r"([][:\\])", r"\\\1", text)


def zsh_action(values: Values) -> str:
    words = zsh_text(" ".join(values.words))
    if values.files:
        return f"_qx_words_or_files {words}" if words else "_files"
    return f"({words})" if words else " "


def zsh_specifications(command: Command) -> Iterator[str]:
    yield "--help[show the options]"
    for option in command.options:
        value = f":{zsh_text(option.placeholder)}:{zsh_action(option.values)}"
        for name in option.spellings:
            joined = "=" if option.placeholder and name == option.name else ""
            yield f"*{name}{joined}[{zsh_text(option.help)}]{value if option.placeholder else ''}"
    if command.operands.words or command.operands.files:
        yield f"*:argument:{zsh_action(command.operands)}"


def zsh(qx: Help) -> Iterator[str]:
    yield ZSH_START
    yield from ["if ((CURRENT == 2)); then", "    local -a names=("]
    for command in qx.commands:
        yield f"        {quote(f'{command.name}:{command.summary}')}"
    yield from ["    )", "    _describe command names || compadd -- --help --version"]
    yield from ["    return", "fi", "", "shift words", "((CURRENT--))", "case $words[1] in"]
    for command in qx.commands:
        yield f"{command.name})"
        yield " \\\n        ".join(["    _arguments", *map(quote, zsh_specifications(command))])
        yield "    ;;"
    yield "esac"


FISH_START = """# Completions of qx for fish.

function __qx_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end

complete -c qx -f
complete -c qx -l help -d 'show the options'
complete -c qx -n __qx_command_is -l version -d 'print the version'"""


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def fish_values(values: Values) -> str:
    words = f" -a {fish_quote(' '.join(values.words))}" if values.words else ""
    return ("-F" if values.files else "-f") + words


def fish_option(option: Option) -> str:
    letter = f"-s {option.letter[1:]} " if option.letter else ""
    value = f" -r {fish_values(option.values)}" if option.placeholder else ""
    return f"{letter}-l {option.name[2:]}{value} -d {fish_quote(option.help)}"


def fish(qx: Help) -> Iterator[str]:
    yield FISH_START
    for command in qx.commands:
        yield ""
        summary = fish_quote(command.summary)
        yield f"complete -c qx -n __qx_command_is -a {command.name} -d {summary}"
        start = f"complete -c qx -n '__qx_command_is {command.name}'"
        yield f"{start} {fish_values(command.operands)}"
        for option in command.options:
            yield f"{start} {fish_option(option)}"
