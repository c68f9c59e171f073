"""The widget on a second origin, and the owner's page: in Chromium, on a phone, by keyboard."""

import httpx
import pytest
from browsing import PATIENCE, PHONE, assert_accessible, press
from playwright.sync_api import expect
from serving import OWNER, SECRET, SITE, TOKEN, Visitor, signed
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

MARKUP = "<img src=x onerror=alert(1)>"
SHOP_PAGE = """<!doctype html><html lang="en"><title>A shop</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<script src="{server}widget.js" data-customer="{customer}" async></script>
<main><h1>A shop</h1></main></html>"""


class Site:
    """A shop's own pages, whose policy lets nothing in but the chat's server."""

    def __init__(self, host):
        self.server = ""
        self.customer = ""
        self.address = host(Starlette(routes=[Route("/", self.page)]))

    async def page(self, request):
        policy = {"Content-Security-Policy": f"default-src {self.server}"}
        return HTMLResponse(SHOP_PAGE.format_map(vars(self)), headers=policy)


@pytest.fixture
def site(host, app_of):
    site = Site(host)
    origins = (site.address.rstrip("/"),)
    site.server = host(app_of(token=TOKEN, origins=origins, customer_secret=SECRET))
    return site


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_context(viewport=PHONE) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        yield page
    assert not faults


def open_chat(page, site):
    page.goto(site.address)
    launcher = page.get_by_role("button", name="Chat", exact=True)
    expect(launcher).to_be_visible()
    page.keyboard.press("Tab")
    expect(launcher).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".agent").first).to_be_visible()


def say(page, text):
    box = page.get_by_label("Your message")
    expect(box).to_be_focused()
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(box).to_have_value("")


def test_a_customer_books_and_cancels_on_another_site(page, site):
    open_chat(page, site)
    say(page, MARKUP)
    say(page, "a red wine")
    expect(page.locator(".user").first).to_have_text(MARKUP)
    expect(page.locator(".cards li").first).to_contain_text("Red")
    say(page, "two on Friday")
    assert_accessible(page)
    press(page, "Yes", exact=True)
    expect(page.locator("summary")).to_have_text("Your bookings (1)")
    assert page.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, **PHONE}
    assert not page.locator("img").count()

    open_chat(page, site)
    expect(page.locator(".user")).to_have_count(4)
    press(page, "New chat")
    expect(page.locator(".user")).to_have_count(0)
    page.locator("summary").press("Enter")
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Keep it")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".bookings li")).to_contain_text("cancelled")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Chat", exact=True)).to_be_focused()


def test_a_lost_reply_is_asked_for_again_and_a_customer_who_left_is_forgotten(page, site):
    site.customer = signed()
    open_chat(page, site)
    say(page, "a red wine")
    say(page, "two on Friday")
    page.route("**/turns", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.type("yes\n")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    say(page, "")
    expect(page.locator("summary")).to_have_text("Your bookings (1)")
    listed = httpx.get(f"{site.server}api/owner/bookings", headers=OWNER, trust_env=False).json()
    assert [booking["customer"] for booking in listed["bookings"]] == ["c-17"]

    site.customer = ""
    open_chat(page, site)
    expect(page.locator(".user")).to_have_count(0)
    expect(page.locator("summary")).to_be_hidden()


def test_the_owner_reviews_cancels_and_deletes(app_of, host, new_tab):
    server = host(app_of(token=TOKEN, origins=(SITE,)))
    with httpx.Client(base_url=server, trust_env=False, timeout=None) as client:
        visitor = Visitor(client)
        reference = visitor.book()
        visitor.say(MARKUP)

    page = new_tab(f"{server}owner.html#token={TOKEN}")
    expect(page.locator(".at-issue")).to_have_text(MARKUP)
    assert TOKEN not in page.url
    assert_accessible(page)
    page.get_by_label("plainer words").fill("the cheapest")
    page.keyboard.press("Enter")
    press(page, "lowest price")
    expect(page.get_by_role("status")).to_have_text("Saved as: lowest price")
    press(page, "Change")
    page.locator("summary").press("Enter")
    page.get_by_label("Column").select_option("colour")
    page.get_by_label("Value").fill("White")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved as: colour is White")

    press(page, "Bookings")
    press(page, f"Cancel: {reference}")
    press(page, "Yes, cancel it")
    expect(page.locator(".bookings li")).to_contain_text("cancelled")
    press(page, "Delete data")
    page.get_by_label("Older than").fill("30")
    page.keyboard.press("Enter")
    press(page, "Yes, delete")
    expect(page.get_by_role("status")).to_contain_text("dialogues 0")
