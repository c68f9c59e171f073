import io
import json
import zipfile

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider

import parlour
from parlour import InputError
from parlour.corpora import coco, drawn
from parlour.tasks.caption.corpus import captioned
from parlour.tasks.caption.scores import bleu4, bleu_counts, cider, words_of

SCENE = [drawn.Shape("red", 0, 0, True, coco.Box("square", 0.02, 0.02, 0.29, 0.29))]


def saved(image, kind="PNG", **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def download(folder, images=12):
    """As COCO lays it out: annotations in one folder, and photos in an archive beside it."""
    (folder / "annotations").mkdir()
    listed = [{"id": n, "file_name": f"{n}.png", "width": 96, "height": 96} for n in range(images)]
    captions = [{"image_id": n, "caption": f"Picture {n}."} for n in range(images)]
    boxes = [{"image_id": n, "category_id": 7, "bbox": [0, 0, 48, 24]} for n in range(images)]
    for name, notes in (("captions", captions), ("instances", boxes)):
        content = {"images": listed, "annotations": notes, "categories": [{"id": 7, "name": "cat"}]}
        (folder / "annotations" / f"{name}_val2017.json").write_text(json.dumps(content))
    with zipfile.ZipFile(folder / "val2017.zip", "w") as archive:
        for n in range(images):
            archive.writestr(f"val2017/{n}.png", saved(drawn.picture(SCENE)))
    return folder / "annotations" / "captions_val2017.json"


def test_scores_agree_with_pycocoevalcap(data):
    scenes = coco.read_scenes([data / "coco" / "captions_photos.json"])[:300]
    references = [list(map(words_of, scene.captions[1:])) for scene in scenes]
    captions = [words_of(scene.captions[0])[: n % 14] for n, scene in enumerate(scenes)]
    wanted = {n: list(map(" ".join, own)) for n, own in enumerate(references)}
    said = {n: [" ".join(caption)] for n, caption in enumerate(captions)}
    total = np.sum(list(map(bleu_counts, captions, references)), 0)
    assert bleu4(total) == pytest.approx(Bleu(4).compute_score(wanted, said, verbose=0)[0][3])
    assert cider(captions, references) == pytest.approx(
        Cider().compute_score(wanted, said)[1], abs=1e-3
    )


def test_words_are_split_as_the_treebank_splits():
    words = "a man 's t-shirt is n't 3.5 black/white at 10:30"
    assert words_of("A man's T-shirt, isn't (3.5) \"black/white\" at 10:30.") == words.split()


def test_photos_open_as_cameras_save_them():
    upright = drawn.picture(SCENE).crop((0, 0, 96, 64))
    tag = Image.Exif()
    tag[0x0112] = 6
    clear = upright.convert("RGBA")
    clear.paste((0, 0, 0, 0), (50, 0, 96, 64))
    grey = upright.convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    for data, wanted in [
        (saved(upright.rotate(90, expand=True), "JPEG", exif=tag, quality=98), upright),
        (saved(clear), upright),
        (saved(upright.convert("CMYK"), "TIFF"), upright),
        (saved(grey), grey.convert("RGB")),
        (saved(deep), grey.convert("RGB")),
    ]:
        assert np.abs(np.asarray(coco.open_photo(data, "a"), float) - np.asarray(wanted)).mean() < 2
    for data, cause in (
        (saved(upright, "JPEG")[:-300], "a broken image"),
        (b"text", "not an image"),
    ):
        with pytest.raises(InputError, match=f"a.jpg: {cause}"):
            coco.open_photo(data, "a.jpg")


def test_an_iphones_photo_opens():
    upright = drawn.picture(SCENE)
    file = io.BytesIO()
    pillow_heif.from_pillow(upright).save(file, quality=90)
    photo = coco.open_photo(file.getvalue(), "a.heic")
    assert np.abs(np.asarray(photo, float) - np.asarray(upright)).mean() < 3
    with pytest.raises(InputError, match=r"a\.heic: (a broken|not an) image"):
        coco.open_photo(file.getvalue()[:-100], "a.heic")


def test_photos_are_found_nearby_or_else_boxes_are_used(tmp_path):
    captions = download(tmp_path)
    assert captioned([captions], "auto", "pixels", None).facts["seen"] == "photos"
    (tmp_path / "val2017.zip").unlink()
    dataset = captioned([captions], "auto", "pixels", None)
    assert dataset.numbers(0).tolist() == [[1, 0, 0.5, 0.25, -0.25, -0.375]]
    with pytest.raises(InputError, match=r"captions_val2017.json: no photo for 0.png"):
        captioned([captions], "photos", "pixels", None)
    captions.write_text(captions.read_text().replace('"image_id": 3', '"image_id": 99'))
    with pytest.raises(
        InputError, match=r"captions_val2017.json, annotation 4: no image has the id"
    ):
        captioned([captions], "auto", "pixels", None)


def test_it_learns_and_captions_a_picture(trained, parlour_, tmp_path):
    scores = json.loads((trained("caption") / "result.json").read_text())["eval"]
    assert (
        scores["bleu4"] > 0.6
        and scores["cider_ci95"][0] < scores["cider"] < scores["cider_ci95"][1]
    )
    drawn.picture(SCENE, 300).save(tmp_path / "a.png")
    found = parlour_("predict", trained("caption"), tmp_path / "a.png", "--n-best", 3)
    assert "red" in found["outputs"][0] and "top left" in found["outputs"][0]
    ranked = [hypothesis["score"] for hypothesis in found["n_best"][0]]
    assert len(ranked) == 3 and ranked == sorted(ranked, reverse=True)


def test_a_real_network_sees_a_photo_alike_in_training_and_prediction(parlour_, data, tmp_path):
    content = json.loads((data / "coco" / "captions_photos.json").read_text())
    content["images"] = content["images"][:5]
    kept = {image["id"] for image in content["images"]}
    content["annotations"] = [note for note in content["annotations"] if note["image_id"] in kept]
    (tmp_path / "captions.json").write_text(json.dumps(content))
    photos = [data / "coco" / "images" / image["file_name"] for image in content["images"]]
    small = ["--steps", 2, "--width", 8, "--out", tmp_path / "run"]
    parlour_("train", "caption", "--data", tmp_path / "captions.json", *photos, *small)
    model = parlour.load(tmp_path / "run")
    dataset = model.corpus(model.recipe, model.recipe.data)
    cached = {dataset.text(row).split("\n")[0]: dataset.numbers(row) for row in range(5)}
    for photo in photos:
        assert np.allclose(model.sources(photo, "")[0], cached[photo.name], rtol=2e-3, atol=1e-4)
    assert not np.allclose(*list(cached.values())[:2], atol=0.1)


def test_a_run_on_boxes_takes_boxes_and_says_so_of_a_photo(parlour_, tmp_path):
    captions = download(tmp_path)
    run = tmp_path / "run"
    parlour_(
        "train",
        "caption",
        "--data",
        captions,
        "--features",
        "boxes",
        "--steps",
        2,
        "--width",
        8,
        "--out",
        run,
    )
    assert (
        len(parlour_("predict", run, captions.with_name("instances_val2017.json"))["outputs"]) == 12
    )
    drawn.picture(SCENE).save(tmp_path / "a.png")
    assert "sees boxes, not photos" in parlour_.refuses("predict", run, tmp_path / "a.png")
