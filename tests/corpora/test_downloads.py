"""Corpora as they are really published, with their flaws, rebuilt small."""

import gzip
import io
import json
import zipfile

import pytest
from PIL import Image

from parlour import InputError
from parlour.archives.archive import list_download, one_file, walk
from parlour.corpora import coco
from parlour.corpora.dialogues import read_corpus
from parlour.corpora.dialogues.multiwoz import MultiWoz
from parlour.corpora.replies.mixture import Mixture
from parlour.tasks.caption.corpus import captioned

NOT_TEXT = bytes([0x81, 0x8D, 0x00, 0x8F, 0x90, 0x9D, 0xFF]) * 9


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()


def replies(*paths):
    mixture = Mixture(paths)
    return [(pair.prompt, pair.reply) for pair in mixture], " ".join(mixture.skipped.notes())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_first_accent_may_come_late(tmp_path, encoding, pack):
    lines = ["Is it open? __eou__ It is open all day. __eou__\r\n"] * 8_000
    lines += ["Where is the café? __eou__ Beside the crêperie, señor. __eou__\r\n"]
    name = "late.txt" if pack is bytes else "late.txt.gz"
    write(tmp_path, {name: pack("".join(lines).encode(encoding))})
    assert list(one_file(tmp_path / name).lines()) == lines


@pytest.mark.parametrize("forbidden", ["&#x0E;", "&#xb;", "&#0027;", "&#xD83D;", "&#xFFFF;", "\a"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_character_that_xml_forbids_becomes_a_space(tmp_path, forbidden, encoding):
    answer = f"Press{forbidden}⌘&#xA;&#49;.&#x20;" * 100
    rows = ['<row Id="1" PostTypeId="1" Title="How?" Body=""/>']
    rows += [f'<row Id="{n}" PostTypeId="2" ParentId="1" Body="{answer}"/>' for n in range(2, 52)]
    posts = f'<?xml version="1.0" encoding="{encoding}"?><posts>{"".join(rows)}</posts>'
    write(tmp_path, {"Posts.xml": posts.encode(encoding)})
    assert replies(tmp_path) == ([("How?", " ".join(["Press ⌘ 1."] * 100))] * 50, "")


def test_damaged_films_are_skipped_unless_named_alone(parlour_, tmp_path):
    film = "<document><s>Who is there?</s><s>Only me.</s></document>"
    films = {
        "1999/1/cut.xml.gz": gzip.compress(film.encode())[:-12],
        "1999/2/ampersand.xml": film.replace("Only me", "You & me"),
        "1999/3/whole.xml": film,
        "1999/4/prose.srt": "Not subtitles\n\nat all",
    }
    pairs, notes = replies(write(tmp_path, films))
    assert pairs == [("Who is there?", "Only me.")]
    assert "Skipped 3 damaged files" in notes and "cut.xml.gz" in notes
    assert parlour_("data", "show", tmp_path)["skipped"] == {"damaged files": 3}
    assert "not XML" in parlour_.refuses("data", "show", tmp_path / "1999/2/ampersand.xml")
    assert "cut short" in parlour_.refuses("data", "show", tmp_path / "1999/1/cut.xml.gz")


def test_a_reddit_parent_may_be_an_integer_or_null(tmp_path):
    posts = [
        {"id": "zz", "title": "Title", "num_comments": 3},
        {"id": "b1", "parent_id": None, "link_id": "t3_zz", "body": "First"},
        {"id": "b2", "parent_id": int("b1", 36), "link_id": "t3_zz", "body": "Second"},
        {"id": "b3", "parent_id": int("zz", 36), "link_id": "t3_zz", "body": "Third"},
    ]
    write(tmp_path, {"RC": "\n".join(map(json.dumps, posts))})
    assert replies(tmp_path) == ([("Title", "First"), ("First", "Second"), ("Title", "Third")], "")


def test_panoptic_files_beside_the_boxes_are_passed_over(tmp_path):
    common = {
        "images": [{"id": 1, "file_name": "1.jpg", "width": 10, "height": 10}],
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "sky"}],
    }
    segments = [{"id": 9, "category_id": 2, "bbox": [0, 0, 10, 4], "iscrowd": 0, "area": 40}]
    panoptic = [{"image_id": 1, "file_name": "1.png", "segments_info": segments}]
    boxes = [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 5, 5]}]
    files = {"a_panoptic.json": panoptic, "instances.json": boxes}
    write(tmp_path, {name: common | {"annotations": own} for name, own in files.items()})
    (scene,) = coco.read_scenes([tmp_path])
    assert [box.category for box in scene.boxes] == ["cat"]


def test_a_cut_photo_is_left_out_and_told_of(tmp_path):
    jpeg = io.BytesIO()
    Image.radial_gradient("L").save(jpeg, "JPEG")
    write(tmp_path, {"1.jpg": jpeg.getvalue()[:-900], "2.jpg": jpeg.getvalue()})
    images = [{"id": n, "file_name": f"{n}.jpg"} for n in (1, 2)]
    captions = [{"image_id": n, "caption": "A glow"} for n in (1, 2)]
    write(tmp_path, {"captions.json": {"images": images, "annotations": captions}})
    dataset = captioned([tmp_path], "photos", "pixels", None)
    assert list(dataset.texts()) == ["2.jpg\na glow"]
    (note,) = dataset.facts["notes"]
    assert "Skipped 1 broken photos" in note and "1.jpg" in note
    with pytest.raises(InputError, match=r"1\.jpg: a broken image"):
        list(coco.open_photos(walk([tmp_path / "1.jpg"], coco.PHOTOS), []))


def schema_guided(name, *texts):
    turns = [
        {"speaker": speaker, "turn_id": str(number), "utterance": text, "frames": []}
        for number, (speaker, text) in enumerate(zip(["USER", "SYSTEM"], texts, strict=True))
    ]
    return [{"dialogue_id": name, "services": ["train"], "turns": turns}]


def multiwoz_release(version):
    log = [{"text": f"A train, says {version}."}, {"text": "It is 9 pounds."}]
    files = {"data.json": {"MUL1.json": {"goal": {}, "log": log}}, "testListFile.txt": "MUL2.json"}
    if version == "2.0":
        files["dialogue_acts.json"] = {"MUL1": {"1": {"Train-Inform": [["Ticket", "8 pounds"]]}}}
    return zipped({f"release/{name}": content for name, content in files.items()})


OLDER_MULTIWOZ = {f"data/MultiWOZ_{v}.zip": multiwoz_release(v) for v in ("1.0", "2.0", "2.1")}
MULTIWOZ_2_2 = {
    "data/MultiWOZ_2.2/dev/dialogues_001.json": schema_guided("MUL1.json", "On Monday.", "£9."),
    "data/MultiWOZ_2.2/dialog_acts.json": {
        "MUL1.json": {
            "0": {"dialog_act": {"Train-Inform": [["day", "monday"], ["leaveat", "09:00"]]}},
            "1": {"dialog_act": {"Train-Inform": [["price", "£9"]]}},
        }
    },
}


@pytest.mark.parametrize("beside", [{}, OLDER_MULTIWOZ])
def test_multiwoz_2_2_has_its_acts_under_the_earlier_names(tmp_path, beside):
    corpus = read_corpus(write(tmp_path, MULTIWOZ_2_2 | beside))
    (dialogue,) = corpus.dialogues
    assert (corpus.format, dialogue.id, dialogue.split) == ("multiwoz", "MUL1", "validation")
    assert [turn.acts for turn in dialogue.turns] == [
        [["Inform", "Train", "Day", "monday"], ["Inform", "Train", "Leave", "09:00"]],
        [["Inform", "Train", "Ticket", "£9"]],
    ]


def test_of_several_multiwoz_releases_only_the_newest_with_goals_makes_a_world(tmp_path):
    (read,) = read_corpus(write(tmp_path, OLDER_MULTIWOZ)).dialogues
    write(tmp_path, MULTIWOZ_2_2 | {"db/train_db.json": [{"day": "monday"}]})
    download = MultiWoz(list_download(tmp_path))
    assert download.training_dialogues() == [read]
    assert (read.turns[0].text, read.turns[1].acts) == ("A train, says 2.1.", None)
    assert download.table("train") == [{"day": "monday"}]


def test_windows_paths_keep_their_splits_and_their_dialogues(tmp_path):
    files = {
        rf"test set\{folder}\dialogues_001.json": schema_guided("1_0", f"Hi {folder}", "Hello")
        for folder in ("train", "dev", "extra", "more")
    }
    files[r"test set\valid_self.txt"] = "1 hi\thello\n"
    dialogues = read_corpus(write(tmp_path, {"all.zip": zipped(files)})).dialogues
    assert {dialogue.turns[0].text: dialogue.split for dialogue in dialogues} == {
        "Hi train": "train",
        "Hi dev": "validation",
        "Hi extra": "",
        "Hi more": "",
        "hi": "validation",
    }


def test_a_side_file_that_cannot_be_read_is_noted_but_a_file_of_dialogues_is_refused(
    tmp_path, caplog
):
    dialogues = as_bytes(schema_guided("1_0", "Hi", "Hello"))
    files = {"train/a.json": dialogues, "notes.txt": NOT_TEXT, "ontology.json": "{'a': 1}"}
    corpus = read_corpus(write(tmp_path, files))
    (note,) = caplog.messages
    assert len(corpus.dialogues) == 1
    assert "Skipped 2 files that cannot be read" in note and "notes.txt" in note
    with pytest.raises(InputError, match=r"b\.json: not JSON, or cut short"):
        read_corpus(write(tmp_path, {"train/b.json": dialogues[:-9]}))
