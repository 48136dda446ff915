"""The library's binary interface as lines of `name: fact`, from Clang and the shared library."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]

CLANG = shutil.which("clang-19") or shutil.which("clang")

# Fixed, so that every machine writes the same lines. Arm's bare-metal enums are short.
TARGETS = [["--target=x86_64-linux-gnu"], ["--target=thumbv7em-none-eabi", "-fshort-enums"]]


def clang(source: str, *arguments: str) -> str:
    command = [CLANG or "clang", "-xc", "-std=c11", "-ffreestanding", *arguments, "-"]
    return subprocess.check_output(command, input=source, text=True)


def including_all(headers: Path) -> str:
    return "".join(f'#include "{header.absolute()}"\n' for header in sorted(headers.glob("*.h")))


def declarations(source: str) -> list[Node]:
    tree = json.loads(clang(source, *TARGETS[0], "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    return [node for node in tree["inner"] if node.get("name", "").startswith("qx_")]


def members(node: Node, kind: str) -> list[Node]:
    return [inner for inner in node.get("inner", []) if inner["kind"] == kind]


def type_of(node: Node) -> str:
    return re.sub(r"\b_Bool\b", "bool", node["type"]["qualType"])


def facts_of(node: Node) -> Iterator[tuple[str, str]]:
    """A fact holds {C expressions} that are still to be evaluated."""
    name, kind = node["name"], node["kind"]
    if kind == "RecordDecl" and node.get("completeDefinition"):
        whole = f"{node['tagUsed']} {name}"
        yield whole, f"{{sizeof({whole})}} bytes, aligned to {{_Alignof({whole})}}"
        for field in members(node, "FieldDecl"):
            offset = f"__builtin_offsetof({whole}, {field['name']})"
            yield f"field {name}.{field['name']}", f"{type_of(field)} at {{{offset}}}"
    elif kind == "EnumDecl":
        yield f"enum {name}", f"{{sizeof(enum {name})}} bytes"
        for value in members(node, "EnumConstantDecl"):
            yield f"value {name}.{value['name']}", f"{{{value['name']}}}"
    elif kind == "TypedefDecl":
        yield f"typedef {name}", type_of(node)
    elif kind in ("FunctionDecl", "VarDecl"):
        yield f"{'function' if kind == 'FunctionDecl' else 'variable'} {name}", type_of(node)


def evaluate(source: str, expressions: list[str]) -> dict[str, str]:
    """Each expression's value, or its values on the targets where those differ."""
    source += "".join(f"const long long v{i} = {each};\n" for i, each in enumerate(expressions))
    columns = [
        re.findall(
            r"^@v\d+ = .* i64 (-?\d+)", clang(source, *target, "-S", "-emit-llvm", "-o-"), re.M
        )
        for target in TARGETS
    ]
    return {
        expression: "/".join(dict.fromkeys(values))
        for expression, *values in zip(expressions, *columns, strict=True)
    }


def header_facts(headers: Path) -> dict[str, str]:
    source = including_all(headers)
    facts = dict(fact for node in declarations(source) for fact in facts_of(node))
    pending = re.compile(r"\{(.*?)\}")
    values = evaluate(source, pending.findall("\n".join(facts.values())))
    facts = {name: pending.sub(lambda m: values[m[1]], fact) for name, fact in facts.items()}
    definitions = clang(source, *TARGETS[0], "-E", "-dM")
    macros = [
        (name, "of the release" if name.startswith("QX_VERSION") else body)
        for name, body in re.findall(r"^#define (QX_\S+) ?(.*)", definitions, re.M)
    ]
    return facts | {f"macro {name}": body for name, body in sorted(macros)}


def exported_symbols(library: Path) -> list[str]:
    return subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True).split()


def describe(headers: Path, library: Path) -> dict[str, str]:
    dynamic = subprocess.check_output(["objdump", "-p", library], text=True)
    (soname,) = re.findall(r"SONAME +(\S+)", dynamic)
    symbols = {f"symbol {name}": "exported" for name in sorted(exported_symbols(library))}
    return {"soname": soname} | header_facts(headers) | symbols
