"""The page in Chromium, at a phone's size, and by keyboard where a keyboard can do it."""

import pytest
from browsing import assert_accessible, held, press, say, send
from playwright.sync_api import expect


@pytest.fixture
def page(app_of, host, new_tab):
    """A page of two agents."""
    page = new_tab(host(app_of("wines", "cellar")))
    expect(page.locator(".composer input")).to_be_focused()
    return page


def test_a_view_that_loads_late_leaves_the_focus_alone(page):
    tab = page.get_by_role("button", name="cellar")
    with held(page, "**/api/dialogues/*"):
        page.reload()
        tab.focus()
    expect(page.locator(".composer")).to_be_visible()
    assert has_focus(tab)

    with held(page, "**/api/dialogues"):
        press(page, "New dialogue")
        old = page.locator(".composer").element_handle()
        tab.focus()
    old.wait_for_element_state("hidden")
    assert has_focus(tab)


def has_focus(element):
    return element.evaluate("element => element === document.activeElement")


def test_a_booking_is_made_and_cancelled(page):
    expect(page.get_by_role("button", name="New dialogue")).to_be_in_viewport(ratio=1)
    say(page, "<img src=x onerror=alert(2)>", "a red wine")
    expect(page.locator(".chip.Inform")).to_have_text("Colour = Red")
    expect(page.locator("td", has_text="<img src=x").first).to_be_visible()
    assert not page.locator("main img").count()
    cut_off = "all => all.some((box) => box.scrollWidth > box.clientWidth)"
    assert not page.locator("td, .scroll").evaluate_all(cut_off)

    say(page, "two on Friday")
    press(page, "Yes")
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Keep it")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".bookings .booked button")).to_be_focused()
    page.keyboard.press("Enter")
    press(page, "Yes, cancel it")
    expect(page.locator(".bookings .cancelled")).to_be_focused()
    expect(page.locator(".agent").last).to_contain_text("cancelled")
    assert_accessible(page)


def test_bookings_stay_within_reach(page, new_tab):
    say(page, "a red wine", "two on Friday", "yes")
    page.route("**/api/dialogues/*", lambda route: route.abort())
    page.reload()
    expect(page.get_by_text("cannot be reached")).to_be_in_viewport()
    page.unroute("**/api/dialogues/*")
    press(page, "Try again")
    expect(page.locator(".user")).to_have_count(3)

    press(page, "New dialogue")
    expect(page.locator(".user")).to_have_count(0)
    expect(page.locator(".bookings .booked")).to_have_count(1)
    another = new_tab(page.url)
    press(another, "Open its dialogue")
    expect(another.locator(".user")).to_have_count(3)


def test_nothing_typed_is_lost_or_said_twice(page):
    box = page.locator(".composer input")
    say(page, "a red wine")
    page.clock.install()
    page.route("**/turns", lambda route: route.fetch(), times=1)  # it arrives, but no reply does
    send(page, "another one")
    page.clock.fast_forward(60_000)
    expect(page.get_by_text("did not answer in time")).to_be_in_viewport(ratio=1)
    expect(box).to_have_value("another one")
    page.keyboard.press("Enter")
    expect(box).to_be_empty()

    box.fill("a draft")
    page.route("**/api/**", lambda route: route.abort())
    press(page, "cellar")
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    expect(page.locator(".user")).to_have_count(0)
    press(page, "wines")
    expect(box).to_have_value("a draft")
    page.unroute("**/api/**")
    page.reload()
    expect(box).to_have_value("a draft")
    expect(page.locator(".user")).to_have_text(["a red wine", "another one"])
