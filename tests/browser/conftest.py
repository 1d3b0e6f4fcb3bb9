import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.support import CHROMIUM, PATIENCE, QUIET


@pytest.fixture
def page():
    if CHROMIUM is None and not os.environ.get("COURSE_REQUIRE_BROWSER"):
        pytest.skip("Chromium is not installed")
    assert CHROMIUM, "Chromium is required"
    refused = []

    def refuse(route):
        refused.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, only_loopback])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.route(lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1"), refuse)
        yield page
        browser.close()
    assert refused == []
