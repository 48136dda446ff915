"""qexact as a Meson subproject from a git URL."""

import json
import re
from pathlib import Path

from consumers import assert_same_bits, build_with_wrap, links_shared_library, write_repository
from outside import QX, main, run


def test_a_consumer_with_its_own_flags_gets_the_same_bits_on_every_back_end() -> None:
    url = write_repository(Path("upstream")).as_uri()
    build_with_wrap(
        f"[wrap-git]\nurl = {url}\nrevision = head",
        "-Dbuildtype=release",
        "-Dc_args=-march=native -ffp-contract=fast",
        "-Dc_std=gnu11",
        "-Dqexact:c_std=gnu11",
        "-Dwerror=true",
    )
    assert links_shared_library("build/consumer")
    # No vector is sure to notice a fused multiplication.
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        wanted = "off" if "subprojects" in entry["file"] else "fast"
        assert re.findall(r"-ffp-contract=(\w+)", entry["command"])[-1] == wanted, entry
    for backend in set(run(QX, "list", "ports").split()) - {"ref", "lib"}:
        assert_same_bits("build/consumer", "standard", BACKEND=backend)


main(globals())
