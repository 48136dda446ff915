"""Checks the manual against itself and against qx, and reports in TAP.

check_manual.py QX
"""

import re
import subprocess
import sys
from pathlib import Path

from run_page import steps_of
from worked_examples import example_faults

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links_of(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose_of(page))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links():
    for page in PAGES:
        for path, anchor in links_of(page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                yield f"{page.name}: {path}#{anchor}"


def unlisted_pages():
    listed = {ROOT / path for path, _ in links_of(PAGES[0])}
    return (page.name for page in PAGES[1:] if page not in listed)


def untested_pages():
    listed = (ROOT / "conformance/tests/meson.build").read_text()
    for page in PAGES:
        if any(steps_of(page.read_text())) and not re.search(rf"['/]{page.stem}'", listed):
            yield page.name


def missing_files():
    folders = "analysis|bench|cli|conformance|host|lib|packaging|python|ref|scripts|vectors"
    for page in PAGES:
        for path in re.findall(rf"`((?:{folders})/[\w./*-]*)[` ]", prose_of(page)):
            if not any(ROOT.glob(path.rstrip("/").replace("NAME", "*"))):
                yield f"{page.name}: {path}"


def undocumented_options(qx):
    manual = "".join(page.read_text() for page in PAGES)
    reference = (ROOT / "docs/command-line.md").read_text()
    overview = subprocess.check_output([qx, "--help"], text=True)
    commands = re.findall(r"^  ([a-z-]+) ", overview, flags=re.MULTILINE)
    assert "verify" in commands
    for command in commands:
        if f"\n## qx {command}\n" not in reference:
            yield f"qx {command}"
        shown = subprocess.check_output([qx, command, "--help"], text=True)
        for short, name in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", shown, flags=re.MULTILINE):
            if not re.search(rf"(?:{name}|`{short or name})(?![\w-])", manual):
                yield f"qx {command} {name}"


def main():
    checks = {
        "every link has its target": broken_links(),
        "the README lists every page": unlisted_pages(),
        "every page with examples is performed": untested_pages(),
        "every file that a page names exists": missing_files(),
        "every command and option is described": undocumented_options(sys.argv[1]),
        "every operation has a section with a true example": example_faults(sys.argv[1], PAGES),
    }
    print(f"1..{len(checks)}")
    for number, (claim, faults) in enumerate(checks.items(), 1):
        lines = [f"\n# {fault}" for fault in faults]
        print(f"{'not ok' if lines else 'ok'} {number} - {claim}{''.join(lines)}")


if __name__ == "__main__":
    main()
