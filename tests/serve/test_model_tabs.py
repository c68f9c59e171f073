"""The tabs of the game and of the sequence models, in Chromium at a phone's size."""

import base64
import io
from contextlib import ExitStack, closing
from itertools import combinations

import httpx
import numpy as np
import pytest
import soundfile
from browsing import assert_accessible, held, hosting, press, say, send
from PIL import Image
from playwright.sync_api import expect

import parlour
from parlour.corpora.coco import Box
from parlour.serve.access import Access
from parlour.serve.app import new_app
from parlour.serve.backends import ServedModel
from parlour.serve.backends.games import GameBackend
from parlour.serve.backends.generators import GeneratorBackend
from parlour.serve.sessions import Sessions
from parlour.store.store import Store
from parlour.tasks.guesswhat import live

TOKEN = "sesame"
HERD = [Box("cow", 0.4 + n / 50, 0.4, 0.03, 0.2, n, area=900) for n in range(8)]
FIELD = Box("field", 0, 0, 1, 1, 9, area=10**5)


@pytest.fixture(scope="module")
def backends(game_run, trained):
    backends = {"game": GameBackend(parlour.load(game_run))}
    for kind in ("chat", "caption", "parse", "speech"):
        backends[kind] = GeneratorBackend(kind, parlour.load(trained(kind)))
    return backends


@pytest.fixture(scope="module")
def address(backends, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tabs")
    with ExitStack() as stack:
        models = []
        for name, backend in backends.items():
            store = stack.enter_context(closing(Store(folder / f"{name}.sqlite")))
            models.append(ServedModel(name, backend, store if backend.converses else None))
        yield stack.enter_context(hosting(new_app(Sessions(models), Access(token=TOKEN))))


@pytest.fixture
def api(address):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with httpx.Client(
        base_url=f"{address}api", headers=headers, timeout=None, trust_env=False
    ) as c:
        yield c


@pytest.fixture
def page(new_tab, address):
    """It opens on a game, with the person as the oracle."""
    page = new_tab(f"{address}#token={TOKEN}")
    expect(page.locator("main.guesswhat")).to_be_visible()
    return page


@pytest.fixture(autouse=True)
def detector(monkeypatch):
    """It finds a crowded herd in any photo. The real one has tests of its own."""
    monkeypatch.setattr(live, "_detector", lambda name: lambda photo, confidence: [*HERD, FIELD])


def photo(size=(400, 300)):
    file = io.BytesIO()
    Image.new("RGB", size, "green").save(file, "PNG")
    return file.getvalue()


def upload(page, label, content, name="a.png"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label(label).set_input_files(file)


def open_tab(page, kind):
    page.locator("nav button", has_text=kind).click()
    expect(page.locator("nav [aria-current=true]")).to_contain_text(kind)
    expect(page.get_by_text("Loading…")).to_have_count(0)


def answer(page, name):
    """Answer by keyboard, once the question has had time to be read."""
    replies = page.locator(".agent").count()
    expect(page.get_by_role("button", name=name, exact=True)).to_be_enabled()
    press(page, name, exact=True)
    expect(page.locator(".agent")).to_have_count(replies + 1)


def test_enter_on_a_tab_opens_it_though_the_game_loaded_meanwhile(new_tab, address):
    page = new_tab(address)
    page.get_by_label("Token").fill(TOKEN)
    with held(page, "**/api/dialogues"):
        page.keyboard.press("Enter")
        page.locator("nav button", has_text="caption").focus()
    expect(page.locator("main.guesswhat")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("main.caption")).to_be_visible()


def test_a_game_is_played_to_its_end_on_the_first_screen(page):
    for part in [*page.locator("nav button, .answers button").all(), page.locator("svg")]:
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Think of one of the numbered objects")).to_be_in_viewport()
    while page.get_by_role("button", name="N/A").is_visible():
        answer(page, "No")
    expect(page.get_by_role("button", name="That was mine")).to_be_focused()
    answer(page, "That was mine")
    expect(page.locator(".agent").last).to_contain_text("Found")
    page.get_by_role("button", name="Play again").click()
    expect(page.locator(".user")).to_have_count(0)


def test_a_person_asks_and_clicks_an_object(page):
    press(page, "I ask")
    say(page, "is it a circle?", "asdfgh")
    expect(page.locator(".agent").last).to_have_text("N/A")
    expect(page.locator(".warning")).to_contain_text('never met "asdfgh"')
    beliefs = page.locator("meter").evaluate_all("all => all.map((meter) => meter.value)")
    assert sum(beliefs) == pytest.approx(1)
    expect(page.locator(".pick").first).to_be_enabled()
    page.locator("g.number").nth(1).click()
    expect(page.locator(".user").last).to_have_text("Number 2")
    expect(page.locator("g.target")).to_have_count(1)
    assert_accessible(page)


def test_only_asking_for_a_new_game_ends_one(page):
    answer(page, "No")
    said = page.locator(".transcript p").all_inner_texts()
    open_tab(page, "parse")
    open_tab(page, "game")
    with page.expect_response("**/api/dialogues/*"):
        page.reload()
    begun = []
    page.on("request", lambda request: request.url.endswith("dialogues") and begun.append(request))
    press(page, "I answer")
    upload(page, "Your photo", b"")
    expect(page.get_by_role("alert")).to_have_text("a.png is empty.")
    expect(page.locator(".transcript p")).to_have_text(said)
    answer(page, page.locator(".answers button").first.inner_text())
    assert not begun


def test_a_double_click_gives_one_answer(page):
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    page.locator(".answers button").first.click()
    expect(page.locator(".user")).to_have_count(1)
    sent = []
    page.on("request", lambda request: sent.append(request))
    page.locator(".answers button").first.click(force=True)
    page.clock.run_for(1000)
    expect(page.locator(".answers button").first).to_be_enabled()
    assert not sent


def test_a_lost_reply_is_fetched(page):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    press(page, "I ask")
    expect(page.locator(".composer")).to_be_visible()
    page.route("**/api/dialogues/**", lose_the_reply, times=2)  # and the first look for it
    send(page, "is it red?")
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    page.locator(".pick").first.click()
    expect(page.get_by_text("had arrived after all")).to_be_visible()
    expect(page.locator(".user")).to_have_text(["is it red?"])

    page.route("**/turns", lose_the_reply, times=1)
    page.locator(".pick").first.click()
    expect(page.locator(".agent").last).to_contain_text("it was number")


def test_a_role_pressed_while_a_photo_loads_keeps_both(page):
    overtaken = page.expect_response(lambda reply: "oracle" in (reply.request.post_data or ""))
    with overtaken, held(page, "**/api/dialogues"):
        with page.expect_request("**/api/dialogues"):
            upload(page, "Your photo", photo())
        press(page, "I ask")
        expect(page.locator(".composer")).to_be_visible()
    say(page, "is it 1?")
    page.reload()
    expect(page.locator(".user")).to_have_text(["is it 1?"])
    expect(page.locator(".pick", has_text="cow")).to_have_count(len(HERD))
    expect(page.locator(".warning")).to_contain_text("learnt on drawn shapes")

    discs = [disc.bounding_box() for disc in page.locator(".number circle").all()]
    for one, other in combinations(discs, 2):
        assert np.hypot(one["x"] - other["x"], one["y"] - other["y"]) >= one["width"] - 0.5
    press(page, "I answer")
    expect(page.get_by_role("button", name="I answer")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".pick", has_text="cow")).to_have_count(len(HERD))


def test_the_upload_limit_is_the_one_that_is_named(page, api):
    page.get_by_label("Your photo").evaluate("""(input) => {
        const chosen = new DataTransfer();
        chosen.items.add(new File([new Uint8Array(25_000_001)], "big.png"));
        input.files = chosen.files;
        input.dispatchEvent(new Event("change"));
    }""")
    expect(page.get_by_role("alert")).to_contain_text("25 MB")
    press(page, "New drawing")
    largest = base64.b64encode(photo().ljust(25_000_000)).decode()
    assert api.post("dialogues", json={"photo": largest}).status_code == 200


def test_a_sliver_of_a_photo_and_a_path_on_the_server_are_refused(api, tmp_path):
    sliver = base64.b64encode(photo((3000, 2))).decode()
    for refusal in (
        api.post("dialogues", json={"photo": sliver}),
        api.post("predictions", json={"run": "caption", "file": sliver}),
    ):
        assert refusal.status_code == 422 and "3,000 by 2 pixels" in refusal.json()["detail"]
    (tmp_path / "a.png").write_bytes(photo())
    asked = {"run": "caption", "text": str(tmp_path / "a.png")}
    assert api.post("predictions", json=asked).status_code == 422


def test_chat_marks_a_reply_that_was_cut(page, backends, monkeypatch):
    open_tab(page, "chat")
    say(page, "Hello there")
    expect(page.locator("dt")).to_have_count(4)
    expect(page.locator(".transcript").get_by_text("length limit")).to_have_count(0)
    monkeypatch.setattr(backends["chat"].model, "limit", lambda length, decoding: 2)
    say(page, "How is Oslo?")
    expect(page.locator(".transcript").get_by_text("length limit")).to_have_count(1)
    expect(page.locator("dd .cut")).to_have_count(4)


def test_captions_trees_and_phones_outlast_a_reload(page):
    recording = io.BytesIO()
    soundfile.write(recording, np.sin(np.arange(8000) / 3), 16_000, format="WAV")
    open_tab(page, "caption")
    upload(page, "Choose a photo", photo())
    caption = page.locator("figcaption").inner_text()
    open_tab(page, "speech")
    upload(page, "Choose a recording", recording.getvalue(), "a.wav")
    expect(page.locator(".phones li").first).to_be_visible()
    open_tab(page, "parse")
    send(page, 'the dog (a "pug") sees XX')
    words = ["the", "dog", "(", "a", "“", "pug", "”", ")", "sees", "XX"]
    expect(page.locator(".tree span")).to_have_text(words)
    assert "XX" not in page.locator(".tree b").all_inner_texts()

    page.reload()
    expect(page.locator(".tree span")).to_have_text(words)
    open_tab(page, "speech")
    expect(page.locator(".phones li").first).to_be_visible()
    open_tab(page, "caption")
    assert caption and page.locator("figcaption").inner_text() == caption
    expect(page.locator("figure img")).to_be_visible()
