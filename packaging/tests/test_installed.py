"""Programs that are built against an installation, after it was moved."""

import re
from pathlib import Path

from consumers import assert_same_bits, links_shared_library, write_consumer
from outside import BUILD, HEADERS, QX, SCRATCH, SOURCE, install, main, need, run

PREFIX = install(BUILD, Path(SCRATCH.name, "prefix"))
(ARCHIVE,) = PREFIX.glob("**/libqexact.a")
LIBRARIES = ARCHIVE.parent
VERSION = run(QX, "--version").split()[-1]


def pkg_config(*arguments: str) -> list[str]:
    return run("pkg-config", *arguments, PKG_CONFIG_LIBDIR=LIBRARIES / "pkgconfig").split()


def declared_functions() -> set[str]:
    text = "".join(header.read_text() for header in HEADERS.glob("*.h"))
    return set(re.findall(r"^QX_API [^(]*?(\w+)\(", text, re.MULTILINE))


def test_the_golden_cases_are_installed_as_one_file() -> None:
    (installed,) = (PREFIX / "share/qexact/vectors/golden").glob("*.jsonl")
    committed = b"".join(file.read_bytes() for file in (SOURCE / "vectors/golden").glob("*.jsonl"))
    assert installed.name == "smoke.jsonl"
    assert sorted(installed.read_bytes().splitlines()) == sorted(committed.splitlines())


def test_every_part_is_there() -> None:
    for name in "golden/conv2d.sha256", "peer/layers.jsonl":
        installed = PREFIX / "share/qexact/vectors" / name
        assert installed.read_bytes() == (SOURCE / "vectors" / name).read_bytes()
    for name in [
        "bash-completion/completions/qx",
        "doc/qexact/LICENSE",
        "doc/qexact/docs/arithmetic.md",
        "fish/vendor_completions.d/qx.fish",
        "man/man1/qx.1",
        "qexact/single-file/qexact.c",
        "zsh/site-functions/_qx",
    ]:
        assert (PREFIX / "share" / name).stat().st_size > 0


def test_every_file_has_a_tag() -> None:
    assert '"tag": null' not in run("meson", "introspect", BUILD, "--install-plan")


def test_archives_hold_their_objects() -> None:
    for archive in ARCHIVE, LIBRARIES / "libqexact-agent.a":
        assert archive.read_bytes().startswith(b"!<arch>\n")


def test_the_shared_library_exports_just_the_public_functions_and_needs_only_libc() -> None:
    library = LIBRARIES / "libqexact.so"
    exported = set(run("nm", "-Dj", "--defined-only", library).split())
    assert exported == declared_functions() - {
        "qx_agent_serve",
        "qx_agent_serve_guarded",
        "qx_port_entry",
    }
    dynamic = run("objdump", "-p", library)
    assert re.findall(r"SONAME +(\S+)", dynamic) == [library.resolve().name]
    assert re.findall(r"NEEDED +(\w+)", dynamic) == ["libc"]


def test_pkg_config_links_either_library() -> None:
    write_consumer()
    assert pkg_config("--modversion", "qexact") == [VERSION]
    command = ["cc", "-DAGENT_MEMORY=67108864", "main.c", "port.c"]
    flags = pkg_config("--cflags", "--libs", "qexact", "qexact-agent")
    run(*command, *flags, "-o", "shared")
    assert links_shared_library("shared")
    assert_same_bits("./shared", LD_LIBRARY_PATH=LIBRARIES)
    run(*command, "-static", *flags, "-o", "static")
    assert_same_bits("./static")


def test_the_agent_serves_a_port_without_libqexact() -> None:
    write_consumer()
    run(QX, "new-port", "port")
    flags = pkg_config("--cflags", "--libs", "qexact-agent")
    run("cc", "-std=c11", "-DAGENT_MEMORY=1048576", "main.c", "port/port.c", *flags)
    run(QX, "verify", "--firmware", "./a.out", "--suite", "smoke")


def test_a_cpp_program_links_every_declared_function_and_runs() -> None:
    addresses = "".join(
        f"reinterpret_cast<void (*)()>({name}),\n" for name in sorted(declared_functions())
    )
    Path("main.cc").write_text(f"""
        #include <qexact/agent.h>
        #include <qexact/qexact.h>
        const qx_port *qx_port_entry() {{ return nullptr; }}
        void (*functions[])() = {{{addresses}}};
        int main() {{
            const qx_encoding to = {{QX_I8, 0.5F, 3, false}};
            int64_t code = 0;
            return qx_quantize_value(QX_PROFILE_TFLM, 1.25F, &to, &code) == QX_OK ? int(code) : 0;
        }}""")
    run(need("c++"), "main.cc", *pkg_config("--cflags", "--libs", "qexact", "qexact-agent"))
    run("./a.out", status=6, LD_LIBRARY_PATH=LIBRARIES)  # 2.5 rounds to 3, and the zero point


def cmake(version: str, status: int = 0) -> str:
    options = [f"-DCMAKE_PREFIX_PATH={PREFIX}", f"-DWANTED_VERSION={version}"]
    return run(need("cmake"), "-GNinja", "-Bbuild", *options, status=status)


def test_cmake_links_either_library() -> None:
    write_consumer()
    cmake(VERSION)
    run("ninja", "-C", "build")
    for kind in "qexact", "shared", "static":
        assert links_shared_library(f"build/{kind}") == (kind != "static")
        assert_same_bits(f"build/{kind}")


def test_cmake_takes_only_a_version_that_serves() -> None:
    write_consumer()
    major, minor, _ = map(int, VERSION.split("."))
    for version in "", f"{major}", f"{VERSION};EXACT", f"0...{VERSION}":
        cmake(version)
    for version in f"{major}.{minor + 1}", f"{major + 1}", f"0...<{VERSION}", "0.0.1;EXACT":
        assert f"version: {VERSION}" in cmake(version, status=1)


main(globals())
