"""The page in Chromium, at a phone's size, and by keyboard where a keyboard can do it."""

import numpy as np
import pytest
import soundfile
from browsing import assert_accessible, held, press
from PIL import Image
from playwright.sync_api import expect

KINDS = ("chat", "caption", "parse", "speech")


@pytest.fixture
def shop(app_of, host, new_tab):
    """A page of two agents."""
    page = new_tab(host(app_of("wines", "cellar")))
    expect(page.locator(".composer input")).to_be_focused()
    return page


@pytest.fixture(scope="module")
def server(serve, game_run, trained):
    return serve(game_run, *map(trained, KINDS), "--token", "sesame")


@pytest.fixture
def open_page(new_tab, server):
    def of(kind):
        page = new_tab(str(server.base_url))
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        page.locator("nav button", has_text=kind).press("Enter")
        expect(page.locator(f"main.{kind}")).to_be_visible()
        return page

    return of


def send(page, text):
    page.locator(".composer input").fill(text)
    page.keyboard.press("Enter")


def say(page, *texts):
    for text in texts:
        replies = page.locator(".agent").count()
        send(page, text)
        expect(page.locator(".agent")).to_have_count(replies + 1)


def test_a_view_that_loads_late_leaves_the_focus_alone(shop):
    page = shop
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


def test_a_booking_is_made_and_cancelled(shop):
    page = shop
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


def test_bookings_stay_within_reach(shop, new_tab):
    page = shop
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


def test_nothing_typed_is_lost_or_said_twice(shop):
    page = shop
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


def test_chat(open_page):
    page = open_page("chat")
    say(page, "Hello there")
    expect(page.locator("dt")).to_have_count(4)


def test_guesswhat_in_either_role(open_page):
    page = open_page("guesswhat")
    while page.locator(".answers").is_visible():
        replies = page.locator(".agent").count()
        page.get_by_role("button", name="No", exact=True).press("Enter")
        expect(page.locator(".agent")).to_have_count(replies + 1)
    page.keyboard.press("Enter")  # its guess has the focus
    expect(page.locator(".agent").last).to_contain_text("Found")
    page.get_by_role("button", name="I ask").press("Enter")
    expect(page.locator(".composer")).to_be_visible()
    say(page, "is it a circle?")
    beliefs = page.locator("meter").evaluate_all("all => all.map((meter) => meter.value)")
    assert sum(beliefs) == pytest.approx(1)
    page.locator(".pick").first.press("Enter")
    expect(page.locator("g.target")).to_have_count(1)
    assert_accessible(page)


def test_a_game_on_an_uploaded_photo(open_page, data):
    page = open_page("guesswhat")
    page.get_by_label("Your photo").set_input_files(data / "coco/images/000000000139.jpg")
    expect(page.locator(".pick", has_text="chair").first).to_be_visible()


def test_captions_trees_and_phones(open_page, server, tmp_path):
    Image.new("RGB", (96, 96), "red").save(tmp_path / "a.png")
    soundfile.write(tmp_path / "a.wav", np.sin(np.arange(8000) / 3), 16_000)
    page = open_page("caption")
    page.get_by_label("Choose a photo").set_input_files(tmp_path / "a.png")
    expect(page.locator("figcaption")).not_to_be_empty()
    page.locator("nav button", has_text="speech").click()
    page.get_by_label("Choose a recording").set_input_files(tmp_path / "a.wav")
    expect(page.locator(".phones li").first).to_be_visible()
    page.locator("nav button", has_text="parse").click()
    page.get_by_label("Type a sentence").fill("the dog sees a cat")
    page.keyboard.press("Enter")
    expect(page.locator(".tree span")).to_have_text(["the", "dog", "sees", "a", "cat"])

    asked = {"run": "caption", "text": str(tmp_path / "a.png")}
    refusal = server.post(
        "/api/predictions", json=asked, headers={"Authorization": "Bearer sesame"}
    )
    assert refusal.status_code == 422  # a path on the server is never opened
