"""Takes docs/explorer.png from a running demo: python -m benchmarks.screenshot ADDRESS WORD.

ADDRESS is the explorer's, and the topic that is shown is the one that uses WORD most.
"""

import shutil
import sys

from playwright.sync_api import sync_playwright


def main(address: str, word: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 860}, reduced_motion="reduce")
        page.goto(f"{address}#search={word}")
        page.locator(".bars a").first.dispatch_event("click")
        page.get_by_role("button", name="Rename").wait_for()
        page.screenshot(path="docs/explorer.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
