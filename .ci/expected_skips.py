"""The tests that may skip, and on which machines. Any other skip fails .ci/run."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def processor_lacks(*features: str) -> bool:
    return not set(features) <= set(Path("/proc/cpuinfo").read_text().split())


def history_lacks_release() -> bool:
    commit = (ROOT / ".ci/released").read_text().strip()
    command = ["git", "-C", str(ROOT), "cat-file", "-e", commit]
    return subprocess.run(command, capture_output=True, check=False).returncode != 0


# A pattern for "FOLDER OR STAGE: TEST ... REASON", whether it applies on this machine, and why.
EXPECTED = [
    (
        r"-models-avx512$",
        processor_lacks("avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "avx512_vnni"),
        "this processor lacks AVX-512 with VNNI; the stage avx512 emulates one",
    ),
    (
        r"-models-avx2$|this processor lacks|isn't an x86 processor with FMA",
        processor_lacks("avx2", "fma", "f16c"),
        "this processor lacks AVX2, FMA or F16C",
    ),
    (
        r"published[- ]models",
        not (SHARED / "models").is_dir(),
        "other people's models aren't in the repository, and ../shared/models isn't there",
    ),
    (
        r"no weights beside the source tree",
        not (SHARED / "weights").is_dir(),
        "other people's weights aren't in the repository, and ../shared/weights isn't there",
    ),
    (
        r"^build-sanitize: .*# SKIP.*sanitizer",
        True,
        "a limit on memory can't be tested under a sanitizer; the stage test does it",
    ),
    (
        r"^released: .*isn't in this checkout",
        history_lacks_release(),
        "a shallow clone can't build the release",
    ),
]


def excuse_for(skip: str) -> str | None:
    return next((why for text, applies, why in EXPECTED if applies and re.search(text, skip)), None)
