"""A Firefox that asks for nothing but the tests' own servers."""

import shutil
import socket
import uuid

import pytest
from selenium import webdriver

import topictree
from tests.firefox.page import Page

ENVIRONMENT = {
    "SE_OFFLINE": "true",  # Selenium downloads no driver,
    "SE_AVOID_STATS": "true",  # and sends no statistics.
    "MOZ_CRASHREPORTER_DISABLE": "1",
    "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",  # Or a release ignores services.settings.server.
    "no_proxy": "localhost,127.0.0.1",
}
SWITCHED_OFF = """
    app.normandy.enabled app.shield.optoutstudies.enabled app.update.auto
    browser.newtabpage.enabled browser.region.update.enabled browser.search.update
    browser.safebrowsing.blockedURIs.enabled browser.safebrowsing.downloads.enabled
    browser.safebrowsing.malware.enabled browser.safebrowsing.phishing.enabled
    browser.safebrowsing.update.enabled browser.topsites.contile.enabled
    datareporting.healthreport.uploadEnabled datareporting.policy.dataSubmissionEnabled
    datareporting.usage.uploadEnabled dom.push.connection.enabled
    extensions.getAddons.cache.enabled extensions.systemAddon.update.enabled
    extensions.update.enabled media.gmp-manager.updateEnabled
    network.captive-portal-service.enabled network.connectivity-service.enabled
    network.prefetch-next network.proxy.allow_bypass network.proxy.failover_direct
    toolkit.telemetry.enabled toolkit.telemetry.unified
"""
PREFERENCES = dict.fromkeys(SWITCHED_OFF.split(), False) | {
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # No DNS over HTTPS.
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.server": "",
    "ui.prefersReducedMotion": 1,
}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.fail(f"{names[0]} is not on the PATH: run `make firefox-test`")


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def firefox(downloads):
    with pytest.MonkeyPatch.context() as patch, socket.socket() as dead_end:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        # Whatever is left that is not for loopback goes to a proxy that never listens.
        dead_end.bind(("127.0.0.1", 0))
        preferences = PREFERENCES | {"network.proxy.type": 1}
        for scheme in "http", "ssl":
            preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
            preferences[f"network.proxy.{scheme}_port"] = dead_end.getsockname()[1]
        preferences |= {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}

        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox", "firefox-esr")
        options.add_argument("-headless")
        options.enable_bidi = True
        for name, value in preferences.items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
            yield driver


@pytest.fixture
def page(firefox):
    """An error in a script fails the test."""
    errors = []
    handler = firefox.script.add_javascript_error_handler(errors.append)
    yield Page(firefox)
    firefox.get("about:blank")
    firefox.script.remove_javascript_error_handler(handler)
    assert not errors


@pytest.fixture
def client(shared_server):
    """For a collection that does not exist yet."""
    name = uuid.uuid4().hex
    with topictree.Client(shared_server.address, collection=name) as client:
        client.page = f"http://{shared_server.http_address}/?collection={name}"
        yield client
