"""Every link within the manual leads to a file, and to a heading of it if it names one."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = sorted(ROOT.glob("docs/*.md"))
CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def prose(page):
    return CODE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_broken():
    broken = []
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS]:
        for name, anchor in LINK.findall(prose(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def test_the_readme_links_to_every_page():
    linked = {ROOT / name for name, _ in LINK.findall(prose(ROOT / "README.md"))}
    assert DOCS
    assert not set(DOCS) - linked
