"""Prints parts of a page, a chart or a JUnit file: read_markup.py FILE PATH[/@ATTRIBUTE]

The file must be well-formed XML that runs no script, refers to nothing outside itself, has a target
for each link, and in which an HTML parser finds the same elements.
"""

import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree


class Tags(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.seen: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.seen.append(tag)
        for name, _ in attrs:
            require(name != "src" and not name.startswith("on"), f"has the attribute {name}")


def require(holds: bool, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


def main() -> None:
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    root = ElementTree.fromstring(text)
    elements = list(root.iter())
    for element in elements:
        element.tag = element.tag.rpartition("}")[2]
    require(Tags(text).seen == [each.tag for each in elements], "reads otherwise as HTML")
    ids = [f"#{each.get('id')}" for each in elements if "id" in each.attrib]
    require(len(ids) == len(set(ids)), "has an id twice")
    for element in elements:
        require(element.tag not in ("script", "link"), f"has a {element.tag}")
        link = element.get("href")
        require(link is None or link in ids, f"links to {link}")
        style = element.text or "" if element.tag == "style" else ""
        require("url(" not in style and "@import" not in style, "has a style that loads more")

    path, _, attribute = sys.argv[2].partition("/@")
    for found in root.iterfind(path):
        line = found.get(attribute, "") if attribute else "".join(found.itertext())
        sys.stdout.buffer.write(line.strip().encode() + b"\n")


if __name__ == "__main__":
    main()
