"""The page in Chromium, by keyboard where a keyboard can do it."""

import os
import shutil

import numpy as np
import pytest
import soundfile
from PIL import Image
from playwright.sync_api import expect, sync_playwright

KINDS = ("chat", "caption", "parse", "speech")
PHONE = {"width": 375, "height": 667}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(serve, cellar_run, game_run, trained):
    return serve(cellar_run, game_run, *map(trained, KINDS), "--token", "sesame")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("PARLOUR_NO_SKIPS") else pytest.skip)("install Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, server):
    page, faults = browser.new_page(viewport=PHONE), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on(
        "request",
        lambda r: (
            r.url.startswith((str(server.base_url), "data:", "blob:")) or faults.append(r.url)
        ),
    )

    def of(kind):
        page.goto(str(server.base_url))
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        page.locator("nav button", has_text=kind).press("Enter")
        expect(page.locator(f"main.{kind}")).to_be_visible()
        return page

    yield of
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert not faults and not page.locator("#trouble").inner_text()
    page.close()


def say(page, text):
    replies = page.locator(".agent").count()
    page.locator(".composer input").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".agent")).to_have_count(replies + 1)


def test_concierge(open_page):
    page = open_page("concierge")
    say(page, "a red wine")
    expect(page.locator(".chip.Inform").first).to_have_text("Colour = Red")
    expect(page.locator("tr")).to_have_count(6)
    expect(page.locator("td", has_text="<img src=x").first).to_be_attached()
    assert not page.locator("main img").count()
    say(page, "book it for 2 bottles on Friday")
    say(page, "<img src=x onerror=alert(2)>")
    page.reload()
    expect(page.locator(".user")).to_have_count(3)
    assert not page.locator("main img").count()
    page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.locator(".bookings .cancelled")).to_have_count(1)


def test_chat(open_page):
    say(page := open_page("chat"), "Hello there")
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
    assert page.locator("meter").evaluate_all(
        "all => all.reduce((s, m) => s + m.value, 0)"
    ) == pytest.approx(1)
    page.locator(".pick").first.press("Enter")
    expect(page.locator("g.target")).to_have_count(1)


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
