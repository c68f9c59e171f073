"""However a file is damaged, it is read or refused with its name: nothing else may happen."""

import io
import json

import numpy as np
import py7zr
import pytest
import soundfile
from helpers import damaged
from PIL import Image

from parlour import InputError
from parlour.corpora import coco
from parlour.corpora.archive import zstd
from parlour.corpora.summary import summarise
from parlour.corpora.timit import read_audio

COMMENT = b'{"id": "b", "parent_id": "t1_a", "link_id": "t3_x", "body": "*Hi* [a](b)"}\n'
POSTS = b"""<?xml version="1.0" encoding="utf-8"?>
<posts><row Id="1" PostTypeId="1" Title="a" Body="b"/>
<row Id="2" PostTypeId="2" ParentId="1" Body="c"/></posts>"""
SENTENCE = b'<s><time id="T1S" value="00:00:01,000"/><w>Hi</w></s>'
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 4, "height": 4}],
    "annotations": [
        {"image_id": 1, "caption": "a"},
        {"image_id": 1, "category_id": 1, "bbox": [0, 0, 1, 1]},
    ],
    "categories": [{"id": 1, "name": "cat"}],
}
BOX = {"category": "cat", "bbox": [0, 0, 1, 1], "area": 1, "segment": [[0, 0, 1, 1, 0, 1]]}
GAME = {"id": 1, "status": "success", "object_id": 2, "image": COCO["images"][0]}
GAME |= {"qas": [{"q": "a?", "a": "No"}], "objects": {"1": BOX, "2": BOX}}


def made(write):
    write(file := io.BytesIO())
    return file.getvalue()


def seven_zipped(file):
    with py7zr.SevenZipFile(file, "w") as archive:
        archive.writestr(POSTS, "Posts.xml")


SAMPLES = {
    "RC": COMMENT * 3,
    "RC.zst": zstd.compress(COMMENT * 3),
    "Posts.xml": POSTS,
    "site.7z": made(seven_zipped),
    "film.xml": b"<document>" + SENTENCE * 2 + b"</document>",
    "film.srt": b"1\n00:00:01,000 --> 00:00:02,000\n- Hi.\n- Ho.\n\n" * 2,
    "own.csv": b'prompt,reply\n"a, b",c\nd,e\n',
    "own.jsonl": b'{"messages": [{"role": "a", "content": "b"}, {"role": "c", "content": "d"}]}\n',
    "dialogues.txt": b"a __eou__ b __eou__\n",
    "a.mrg": b"( (S (NP-SBJ (-NONE- *)) (VP (VB go) (NP (NN a)))) )\n" * 2,
    "guesswhat.test.jsonl": json.dumps(GAME).encode(),
    "captions.json": json.dumps(COCO).encode(),
}
MEDIA = {
    "a.jpg": made(lambda file: Image.new("RGB", (9, 9)).save(file, "JPEG")),
    "a.png": made(lambda file: Image.new("LA", (9, 9)).save(file, "PNG")),
    "a.wav": made(lambda file: soundfile.write(file, np.ones(99) / 2, 8000, format="WAV")),
    "a.flac": made(lambda file: soundfile.write(file, np.ones(99) / 2, 8000, format="FLAC")),
}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("name", [*SAMPLES, *MEDIA])
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name):
    def read(data):
        if name in MEDIA:
            return (read_audio if name[2:] in ("wav", "flac") else coco.open_photo)(data, name)
        (tmp_path / name).write_bytes(data)
        return summarise(tmp_path / name)

    whole, refusals = (SAMPLES | MEDIA)[name], []
    read(whole)
    for data in damaged(whole):
        try:
            read(data)
        except InputError as error:
            refusals.append(str(error))
    assert refusals and all(name in refusal for refusal in refusals)
