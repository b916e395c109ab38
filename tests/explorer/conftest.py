import shutil
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

import topictree
from tests.support.text import SUBJECTS, planted

expect.set_options(timeout=30_000)


# Not for the session: Playwright keeps an event loop running, which other tests must not meet.
@pytest.fixture(scope="package")
def browser():
    programs = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = next(programs, None) or pytest.fail("the explorer's tests need Chromium on the PATH")
    with sync_playwright() as playwright:
        # Playwright would switch off a cache that users have.
        cached = ["--disable-back-forward-cache"]
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu"], ignore_default_args=cached
        )


@pytest.fixture
def visit(browser):
    """Open an address. A script's error, a broken policy or a foreign request fails the test."""
    pages, faults = [], []

    def visit(address, **options):
        page = browser.new_page(reduced_motion="reduce", **options)
        pages.append(page)
        own = "/".join(address.split("/")[:3])
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(address)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def client(shared_server):
    """For a collection that does not exist yet."""
    name = uuid.uuid4().hex
    with topictree.Client(shared_server.address, collection=name) as client:
        client.page = f"http://{shared_server.http_address}/?collection={name}"
        yield client


@pytest.fixture(scope="package")
def learned(shared_server):
    """Ten days of documents, of which only the last has any tennis. Tests only read it."""
    usual = planted(600, subjects=[subject for subject in SUBJECTS if subject != "tennis"])
    tennis = planted(120, subjects=["tennis"], prefix="tennis")
    start = datetime(2024, 3, 1, tzinfo=UTC)
    documents = [
        {
            "id": item.id,
            "text": item.text,
            "time": start + timedelta(days=min(number // 60, 9)),
            "source": "mail" if number % 2 else "=desk",
            "metadata": {"subject": item.subject},
        }
        for number, item in enumerate(usual + tennis)
    ]
    name = uuid.uuid4().hex
    with topictree.Client(shared_server.address, collection=name) as client:
        client.ingest(documents)
        client.page = f"http://{shared_server.http_address}/?collection={name}"
        yield client
