"""Checks a Python function as a port. qx makes the cases, judges and explains."""

import json
import os
import re
import shlex
import tempfile
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from . import _native, _pipe, _relay
from ._call import Call, frozen

StrPath = str | os.PathLike[str]
Names = str | Iterable[str] | None

EXIT_BAD_INPUT = 2


@dataclass(frozen=True, kw_only=True)
class Report:
    """What `verify` found. It is true if values were compared and no case failed."""

    succeeded: bool
    passed: int
    failed: int
    skipped: int
    mistakes: tuple[str, ...]  # known mistakes that give the function's outputs
    profiles: tuple[str, ...]  # other profiles that do
    failures: tuple[str, ...] = field(repr=False)  # the ids of the failed cases
    text: str = field(repr=False)  # the explanation

    def __bool__(self) -> bool:
        return self.succeeded

    def __str__(self) -> str:
        return self.text


def listed(given: StrPath | Iterable[StrPath] | None, name: str) -> list[str]:
    if given is None:
        return []
    entries = [given] if isinstance(given, str | os.PathLike) else list(given)
    if not entries:
        raise ValueError(f"{name} is empty, which selects no case")
    return [os.fspath(entry) for entry in entries]


def in_python_terms(text: str, name: str, replayed: dict[str, object]) -> str:
    """qx knows the port only as the relay's command."""

    def replay(line: re.Match[str]) -> str:
        words = shlex.split(line[1])
        options = {"id": words[words.index("--id") + 1], **replayed}
        spelled = ", ".join(f"{k}={v!r}" for k, v in options.items() if v is not None)
        return f"Replay: qexact.verify({name}, {spelled})"

    text = re.sub(r"(?<=^  )Replay: qx verify (.* --id .*)", replay, text, flags=re.MULTILINE)
    text = re.sub(r"(?<=only under )--strict", "strict=True", text)
    return text.replace(_relay.COMMAND, name)


def name_of(function: object) -> str:
    name = str(getattr(function, "__name__", ""))
    return name if name.isidentifier() else "function"


def traceback_of(error: Exception) -> str:
    """From the function's own frame on, if it was raised there."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_globals.get("__package__") == __package__:
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, entry))


def report_of(found: dict[str, Any], text: str, tracebacks: dict[str, str]) -> Report:
    (port,) = found["ports"]
    failures = tuple(case["id"] for case in port["cases"] if case["counted"] == "failed")
    raised = [id for id in failures if id in tracebacks]
    if raised:
        others = f" (and in {len(raised) - 1} more)" if len(raised) > 1 else ""
        case = _pipe.one_line(raised[0])
        text = f"Exception in case {case}{others}:\n{tracebacks[raised[0]]}\n{text}"
    findings = port["findings"]
    mistakes = (mistake["name"] for each in findings for mistake in each["matching_mistakes"])
    profiles = (profile for each in findings for profile in each["matching_profiles"])
    return Report(
        succeeded=found["succeeded"],
        passed=found["passed"],
        failed=found["failed"],
        skipped=found["skipped"],
        mistakes=tuple(dict.fromkeys(mistakes)),
        profiles=tuple(dict.fromkeys(profiles)),
        failures=failures,
        text=text.rstrip("\n"),
    )


def verify(
    function: Callable[[Call], object],
    *,
    op: Names = None,
    profile: Names = None,
    type: Names = None,
    id: Names = None,
    suite: str | None = None,
    seed: int | None = None,
    vectors: StrPath | Iterable[StrPath] | None = None,
    model: StrPath | None = None,
    strict: bool = False,
    require: bool = False,
    quiet: bool = False,
) -> Report:
    """Puts cases to `function`, on this thread, and prints the explanation unless `quiet`.

    The function returns the call's output, or a tuple of its outputs. It declines a call by
    returning None or raising Unsupported, and refuses a wrong one by raising Refused. The options
    are those of `qx verify`; `vectors` are its files.
    """
    if not callable(function):
        raise TypeError(f"verify takes a function of one Call, not {function!r}")
    files = listed(vectors, "vectors")
    given = {"op": op, "profile": profile, "type": type, "id": id, "suite": suite, "model": model}
    options = {name: listed(value, name) for name, value in given.items()}
    options["seed"] = [] if seed is None else [str(seed)]
    arguments = ["verify", *map(os.path.abspath, files)]
    arguments += [word for name in options for v in options[name] for word in (f"--{name}", v)]
    arguments += ["--strict"] * bool(strict) + ["--require"] * bool(require)
    tracebacks: dict[str, str] = {}

    def with_defaults(call: Call) -> object:
        attrs = {name: frozen(value) for name, value in _native.default_attrs(call.op).items()}
        return function(replace(call, attrs=attrs | dict(call.attrs)))

    def keep(id: str, error: Exception) -> None:
        tracebacks.setdefault(id, traceback_of(error))

    with tempfile.TemporaryDirectory(prefix="qexact-") as folder:
        path = Path(folder, "report.json")
        status, text = _relay.run_qx(
            [*arguments, "--json", str(path)],
            lambda line: _pipe.answer(line, with_defaults, keep),
        )
        if status == EXIT_BAD_INPUT:
            raise ValueError(text.strip())
        if not path.exists():
            raise RuntimeError(f"qx ended with status {status} and no report\n{text}")
        found = json.loads(path.read_bytes())
    replayed: dict[str, object] = {
        "suite": suite,
        "seed": seed,
        "vectors": files or None,
        "model": model and os.fspath(model),
        "profile": (options["profile"] or None) if model else None,
        "strict": strict or None,
        "require": require or None,
    }
    report = report_of(found, in_python_terms(text, name_of(function), replayed), tracebacks)
    if not quiet:
        print(report)
    return report
