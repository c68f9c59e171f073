"""Fixtures and helpers for tests that drive a page in Chromium."""

import os
import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 375, "height": 667}
PATIENCE = 60_000  # milliseconds; only a test that fails waits so long
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    """It ends with its module, as Playwright holds this thread's event loop until then."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        refuse = pytest.fail if os.environ.get("PARLOUR_NO_SKIPS") else pytest.skip
        refuse("install Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_tab(browser):
    """Opens an address. No tab may fail, run a cell as a script, or load from elsewhere."""
    context = browser.new_context(viewport=PHONE, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    faults = []

    def at(address):
        origin = "/".join(address.split("/")[:3])

        def check(request):
            if not request.url.startswith((origin, "data:", "blob:")):
                faults.append(request.url)

        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", check)
        page.goto(address)
        return page

    with context:
        yield at
        for page in context.pages:
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            expect(page.locator("#trouble")).to_be_hidden()
    assert not faults


@contextmanager
def hosting(app):
    """Serve an app from a thread of this process, on a free port, and give its address."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@pytest.fixture
def host():
    """`host(app)` is the address at which the app is served until the test ends."""
    with ExitStack() as servers:
        yield lambda app: servers.enter_context(hosting(app))


@contextmanager
def held(page, pattern):
    """Keep back the next request that matches, as a slow server would, until the block ends."""
    routes = []
    page.route(pattern, lambda route: routes.append(route), times=1)
    with page.expect_request(pattern):
        yield
    while not routes:
        page.evaluate("0")  # lets Playwright call the handler
    routes[0].continue_()


def press(page, name, **options):
    """Press a button with the keyboard."""
    page.get_by_role("button", name=name, **options).press("Enter")


def send(page, text):
    page.locator(".composer input").fill(text)
    page.keyboard.press("Enter")


def say(page, *texts):
    """Send each text, and wait for its reply."""
    for text in texts:
        expect(page.locator(".composer button")).not_to_have_text("Waiting…")
        replies = page.locator(".agent").count()
        send(page, text)
        expect(page.locator(".agent")).to_have_count(replies + 1)


def assert_accessible(page):
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
