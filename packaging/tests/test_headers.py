"""Each public header by itself, in each language."""

from pathlib import Path

from outside import HEADERS, main, need, run


def compile_each(compiler: str, language: str, standards: list[str]) -> None:
    sources = []
    for header in HEADERS.glob("*.h"):
        sources.append(Path(header.stem + ".source"))
        use = "qx_attrs attrs = QX_ATTRS_INIT;\n" if header.name == "call.h" else ""
        sources[-1].write_text(f"#include <qexact/{header.name}>\n" * 2 + use)
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    for standard in standards:
        flags = [f"-std={standard}", *warnings, "-fsyntax-only", f"-I{HEADERS.parent}"]
        run(compiler, "-x", language, *flags, *sources)


def test_gcc_takes_them_as_c() -> None:
    compile_each(need("gcc"), "c", ["c99", "c11"])


def test_gcc_takes_them_as_cpp() -> None:
    compile_each(need("g++"), "c++", ["c++11", "c++17"])


def test_clang_takes_them_as_c() -> None:
    compile_each(need("clang-19", "clang"), "c", ["c99", "c11"])


def test_clang_takes_them_as_cpp() -> None:
    compile_each(need("clang++-19", "clang++"), "c++", ["c++11", "c++17"])


main(globals())
