"""The man page in man, and the completions in their shells."""

import os
import pty
import re
import select
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from outside import BUILD, QX, main, need, run

MANUAL = BUILD / "packaging/manual"

# What is typed after "qx ", and the one completion of its last word. The folder holds cases.jsonl.
COMPLETIONS = {
    "ver": "verify",
    "--vers": "--version",
    "verify --requ": "--require",
    "verify ca": "cases.jsonl",
    "verify --strict ca": "cases.jsonl",
    "verify --op softm": "softmax",
    "verify --op=softm": "--op=softmax",
    "verify --profile pyt": "pytorch",
    "verify --port sca": "scalar",
    "verify --port wrong:ties-to-even-in-d": "wrong:ties-to-even-in-double",
    "verify --port ./ca": "./cases.jsonl",
    "verify --suite sm": "smoke",
    "verify --seed ca": "ca",
    "export --format he": "hex",
    "gen -o ca": "cases.jsonl",
    "gen ca": "ca",
    "list mis": "mistakes",
}


def help_of_each_command() -> dict[str, str]:
    names = re.findall(r"^  ([a-z]\S*)", run(QX, "--help"), re.MULTILINE)
    assert "verify" in names
    return {name: run(QX, name, "--help") for name in names}


def assert_completions(complete: Callable[[str], str]) -> None:
    Path("cases.jsonl").touch()
    for typed, wanted in COMPLETIONS.items():
        got = complete(typed)
        assert got == wanted, f"qx {typed} gave {got}"


@contextmanager
def terminal(command: list[str], setup: str) -> Iterator[Callable[[str], str]]:
    """Types lines and a tab into a shell, whose qx prints its last argument."""
    ours, theirs = pty.openpty()

    def enter(line: str) -> str:
        os.write(ours, f"{line}\n".encode())
        seen = ""
        while not (answer := re.search(r"<<(.*)>>.*READY", seen, re.DOTALL)):
            assert select.select([ours], [], [], 60)[0], f"no answer to {line}: {seen}"
            seen += os.read(ours, 4096).decode(errors="replace")
        return answer[1]

    Path("setup").write_text(f"""PS1=READY; qx() {{ echo "<<${{@: -1}}>>"; }}; {setup}\n""")
    environment = {"PATH": os.environ["PATH"], "HOME": os.getcwd(), "TERM": "vt100"}
    with subprocess.Popen(
        ["setsid", "--ctty", *command], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as shell:
        try:
            enter(". ./setup; qx ready")
            yield lambda typed: enter(f"qx {typed}\t")
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)


def test_bash_completes() -> None:
    with terminal([need("bash"), "--norc"], f". '{MANUAL}/qx'") as complete:
        assert_completions(complete)


def test_zsh_completes() -> None:
    setup = f"fpath=('{MANUAL}' $fpath); autoload compinit; compinit -uD"
    with terminal([need("zsh"), "-f"], setup) as complete:
        assert_completions(complete)


def fish_offers(typed: str) -> list[str]:
    script = f"source '{MANUAL}/qx.fish'; complete -C 'qx {typed}'"
    offers = run(need("fish"), "--no-config", "-c", script, HOME=Path.cwd())
    return [line.split("\t")[0] for line in offers.splitlines()]


def test_fish_completes() -> None:
    def complete(typed: str) -> str:
        last = typed.split()[-1]
        return " ".join(word for word in fish_offers(typed) if word.startswith(last)) or last

    assert_completions(complete)


def test_every_option_of_every_command_is_offered() -> None:
    for name, text in help_of_each_command().items():
        options = re.findall(r"^  (?:-\w, )?(--\S+)", text, re.MULTILINE)
        assert set(fish_offers(f"{name} --")) == {*options, "--help"}, name


def test_man_shows_every_line_of_help_without_a_warning() -> None:
    page = run(need("man"), "--warnings", "-l", MANUAL / "qx.1", MANWIDTH="400", LC_ALL="C.UTF-8")
    assert page.startswith("QX(1)"), page[:500]
    shown = " ".join(page.split())
    for text in help_of_each_command().values():
        for line in re.sub(r"^(usage|example):", "", text, flags=re.MULTILINE).splitlines():
            assert " ".join(line.split()) in shown, line


main(globals())
