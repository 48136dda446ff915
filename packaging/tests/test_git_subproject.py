"""qexact as a Meson subproject from a git URL."""

from pathlib import Path

from consumers import assert_same_bits, build_with_wrap, links_shared_library, write_repository
from outside import QX, main, run


def test_a_consumer_with_its_own_flags_gets_the_same_bits_on_every_back_end() -> None:
    url = write_repository(Path("upstream")).as_uri()
    build_with_wrap(
        f"[wrap-git]\nurl = {url}\nrevision = head",
        "-Dbuildtype=release",
        "-Dc_args=-march=native",
        "-Dc_std=gnu11",
        "-Dqexact:c_std=gnu11",
        "-Dwerror=true",
    )
    assert links_shared_library("build/consumer")
    for backend in set(run(QX, "list", "ports").split()) - {"ref", "lib"}:
        assert_same_bits("build/consumer", "standard", BACKEND=backend)


main(globals())
