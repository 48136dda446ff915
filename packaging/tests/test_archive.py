"""The archive that `meson dist` makes."""

import hashlib
import shutil
from functools import cache
from pathlib import Path

from consumers import assert_same_bits, build_with_wrap, links_shared_library, write_repository
from outside import SCRATCH, install, main, need, run


@cache
def archive() -> Path:
    repository = write_repository(Path(SCRATCH.name, "repository"))
    run("meson", "setup", "dist", repository, "-Dtools=disabled", "-Donly_backend=scalar")
    run("meson", "dist", "-C", "dist", "--no-tests", "--formats=gztar")
    shutil.rmtree(repository)
    (made,) = Path("dist/meson-dist").resolve().glob("*.tar.gz")
    return made


def test_as_a_static_subproject_it_builds_only_the_library_and_installs_nothing() -> None:
    Path("subprojects/packagecache").mkdir(parents=True)
    shutil.copy(archive(), "subprojects/packagecache")
    build_with_wrap(
        f"[wrap-file]\ndirectory = {archive().name.removesuffix('.tar.gz')}\n"
        f"source_url = {archive().as_uri()}\nsource_filename = {archive().name}\n"
        f"source_hash = {hashlib.sha256(archive().read_bytes()).hexdigest()}",
        "-Ddefault_library=static",
        "-Dqexact:only_backend=scalar",
    )
    assert not links_shared_library("build/consumer")
    assert not list(Path("build").glob("**/*.so*"))
    assert run("meson", "introspect", "build", "--installed").strip() == "{}"
    assert_same_bits("build/consumer")


def test_its_installed_qx_works_once_the_sources_and_the_build_are_gone() -> None:
    need("make")
    shutil.unpack_archive(archive(), "unpacked")
    (source,) = Path("unpacked").iterdir()
    quick = ["-Doptimization=0", "-Donly_backend=scalar", "-Dauto_features=disabled"]
    run("meson", "setup", source / "build", source, "-Dtools=enabled", *quick)
    run("ninja", "-C", source / "build")
    prefix = install(source / "build", Path("prefix").resolve())
    shutil.rmtree(source)

    qx = prefix / "bin/qx"
    run(qx, "verify", "--suite", "smoke", "--require")
    run(qx, "verify", *prefix.glob("share/qexact/vectors/*/*.jsonl"))
    run(qx, "new-port", "port")
    run("make", "-C", "port", "verify", f"QX={qx}", "CHECK=--suite smoke")
    run(qx, "export", "--format", "c", "--op", "quantize", "--profile", "tflm", "-o", "check.c")
    run("cc", "-std=c11", f"-I{prefix}/include", "check.c", "port/port.c", "-o", "check")
    run("./check")


main(globals())
