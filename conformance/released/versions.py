"""The builds that check.py sets against each other. They are kept in build-released/."""

import json
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KEPT = ROOT / "build-released"

# From its first field to its closing brace.
SIZED_STRUCT = re.compile(r"(typedef struct (\w+) \{\n +\w+ size;.*?\n)(\} \2;)", re.DOTALL)


class Failure(Exception):
    pass


def require(truth: object, message: str) -> None:
    if not truth:
        raise Failure(message)


def run(*words: object, env: dict[str, str] | None = None) -> str:
    """The command's standard output. It must succeed."""
    command = [str(word) for word in words]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    said = (done.stdout[-2000:] + done.stderr[-2000:]).strip()
    require(done.returncode == 0, f"status {done.returncode} from {shlex.join(command)}\n{said}")
    return done.stdout


@dataclass(frozen=True)
class Build:
    source: Path
    folder: Path

    def made(self, name: str, kind: str = "executable") -> Path:
        """Builds one of Meson's targets, wherever its version has it."""
        targets = json.loads((self.folder / "meson-info/intro-targets.json").read_text())
        (path,) = (t["filename"][0] for t in targets if (t["name"], t["type"]) == (name, kind))
        run("ninja", "-C", self.folder, Path(path).relative_to(self.folder))
        return Path(path)


def configured(source: Path, *options: str) -> Build:
    if not (source / "build/build.ninja").exists():
        run("meson", "setup", source / "build", source, "-Dauto_features=disabled", *options)
    run("ninja", "-C", source / "build", "build.ninja")
    return Build(source, source / "build")


def release(commit: str) -> Build:
    source = KEPT / commit
    if not source.exists():
        unpacked = KEPT / "unpacked"
        shutil.rmtree(unpacked, ignore_errors=True)
        unpacked.mkdir(parents=True)
        run("git", "-C", ROOT, "archive", commit, "-o", KEPT / "release.tar")
        run("tar", "-xf", KEPT / "release.tar", "-C", unpacked)
        unpacked.rename(source)
    return configured(source, "-Dtools=enabled")


def with_grown_structs() -> tuple[Build, set[str]]:
    """Today's sources with a field appended to every sized struct, and those structs' names."""
    source = KEPT / "grown"
    names = set()
    listed = run("git", "-C", ROOT, "ls-files", "--cached", "--others", "--exclude-standard")
    wanted = {source / name: ROOT / name for name in listed.splitlines() if (ROOT / name).is_file()}
    for copy, original in wanted.items():
        content = original.read_bytes()
        if original.parent == ROOT / "lib/include/qexact":
            names |= {match[2] for match in SIZED_STRUCT.finditer(content.decode())}
            content = SIZED_STRUCT.sub(r"\1    size_t appended[3];\n\3", content.decode()).encode()
        if not copy.exists() or copy.read_bytes() != content:  # or Ninja would compile it again
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            shutil.copymode(original, copy)
    for header in source.glob("lib/**/*.h"):
        if header not in wanted:  # it could hide one that has moved
            header.unlink()
    # Unoptimized, the library copies and reads all that its source says.
    return configured(source, "-Dtools=disabled", "-Doptimization=0"), names
