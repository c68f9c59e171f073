"""A small sound file for every reader, and the command that reads it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sqlite3
import tarfile
import zipfile

import numpy as np
import openpyxl
import py7zr
import pyarrow
import soundfile
import xlwt
from helpers import cellar_rows
from PIL import Image
from pyarrow import parquet
from tables.sheets import ods_row, open_document

from parlour.archives.archive import zstd

COMMENT = b'{"id": "b", "parent_id": "t1_a", "link_id": "t3_x", "body": "*Hi* [a](b)"}\n'
THREAD = COMMENT.replace(b'"b"', b'"a"').replace(b"t1_a", b"t3_x") + COMMENT
POSTS = b"""<?xml version="1.0" encoding="utf-8"?>
<posts><row Id="1" PostTypeId="1" Title="a" Body="b"/>
<row Id="2" PostTypeId="2" ParentId="1" Body="c"/></posts>"""
SENTENCE = b'<s><time id="T1S" value="00:00:01,000"/><w>Hi</w></s>'
TREES = b"( (S (NP-SBJ (-NONE- *)) (VP (VB go) (NP (NN a)))) )\n" * 2
SCRIPT = b"INT. INN\n\n" + b"      ANN\n   Well, then.\n\n      BO\n   Indeed so.\n\n" * 12
IMAGE = {"id": 1, "file_name": "a.jpg", "width": 40, "height": 40}
BOX = {"category": "cat", "bbox": [0, 0, 9, 9], "area": 81, "segment": [[0, 0, 1, 1, 0, 1]]}
NOTE = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9], "segmentation": BOX["segment"]}
BOXES = {"images": [IMAGE], "categories": [{"id": 1, "name": "cat", "supercategory": "animal"}]}
BOXES |= {"annotations": [NOTE | {"id": n, "area": 81} for n in range(3)]}
CAPTIONS = BOXES | {"annotations": [{"image_id": 1, "caption": "a cat"}, NOTE]}
GAME = {"id": 1, "status": "success", "object_id": 2, "image": IMAGE}
GAME |= {"qas": [{"q": "a?", "a": "No"}], "objects": {"1": BOX, "2": BOX}}
ACT = {"intent": "inform", "domain": "inn", "slot": "area", "value": "north"}
TURN = {"speaker": "user", "utterance": "Hi", "text": "Hi", "dialogue_acts": {"binary": [ACT]}}
TURN |= {"frames": [{"service": "inn", "actions": [{"act": "a", "slot": "b", "values": ["c"]}]}]}
LOG = [{"text": "Hi", "metadata": {}, "dialog_act": {"Inn-Inform": [["Area", "north"]]}}] * 2
MESSAGES = {"messages": [{"role": "user", "content": "b"}, {"role": "assistant", "content": "d"}]}
ROWS = cellar_rows(8)
ODS_ROWS = ods_row("name", "price") + "".join(ods_row(r["Name"], r["Price"]) for r in ROWS)


def made(write):
    write(file := io.BytesIO())
    return file.getvalue()


def dumped(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def seven_zipped(file):
    with py7zr.SevenZipFile(file, "w") as archive:
        archive.writestr(POSTS, "Posts.xml")


def zipped(members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

    return made(write)


def tarred(members):
    def write(file):
        with tarfile.open(fileobj=file, mode="w") as archive:
            for name, data in members.items():
                (about := tarfile.TarInfo(name)).size = len(data)
                archive.addfile(about, io.BytesIO(data))

    return made(write)


def table(separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(
        [ROWS[0], *map(dict.values, ROWS)]
    )
    return text.getvalue().encode()


def workbook(file):
    book = openpyxl.Workbook()
    for row in [ROWS[0], *map(dict.values, ROWS)]:
        book.active.append([*row])
    book.active["E2"] = 0.9
    book.active["E2"].number_format = "0%"
    book.active.merge_cells("B3:B4")
    book.active.column_dimensions["I"].hidden = True
    book.save(file)


def old_workbook(file):
    book = xlwt.Workbook()
    sheet = book.add_sheet("wines")
    for row, cells in enumerate([ROWS[0], *map(dict.values, ROWS)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(file)


def database():
    store = sqlite3.connect(":memory:")
    store.executescript("PRAGMA page_size = 512; CREATE TABLE wine (name, colour, price)")
    store.executemany("INSERT INTO wine VALUES (:Name, :Colour, :Price)", ROWS)
    store.commit()
    return store.serialize()


def sound(kind):
    return made(lambda file: soundfile.write(file, np.ones(999) / 2, 16000, format=kind))


CORPORA = {
    "RC": THREAD,
    "RC.zst": zstd.compress(THREAD),
    "Posts.xml": POSTS,
    "site.7z": made(seven_zipped),
    "film.xml": b"<document>" + SENTENCE * 2 + b"</document>",
    "film.srt": b"1\n00:00:01,000 --> 00:00:02,000\n- Hi.\n- Ho.\n\n" * 2,
    "own.csv": b'prompt,reply\n"a, b",c\nd,e\n',
    "own.jsonl": dumped(MESSAGES, MESSAGES),
    "dialogues.txt": b"a __eou__ b __eou__\n",
    "persona.txt": b"1 your persona: i run.\n2 hi\tho\n3 so\tno\n",
    "script.txt": SCRIPT,
    "a.mrg": TREES,
    "a.mrg.gz": gzip.compress(TREES, mtime=0),
    "a.mrg.xz": lzma.compress(TREES),
    "a.mrg.bz2": bz2.compress(TREES),
    "trees.zip": zipped({"a.mrg": TREES, "inner.zip": zipped({"b.mrg": TREES})}),
    "trees.tgz": gzip.compress(tarred({"a.mrg": TREES}), mtime=0),
    "timit.tar": tarred({"m/si1.phn": b"0 500 h#\n500 999 iy\n", "m/si1.wav": sound("WAV")}),
    "guesswhat.test.jsonl": dumped(GAME, GAME),
    "captions.json": dumped(CAPTIONS),
    "data.json": dumped({"A.json": {"goal": {}, "log": LOG}}),
    "unified.json": dumped([{"dialogue_id": "a", "data_split": "test", "turns": [TURN] * 2}]),
    "sgd.json": dumped([{"dialogue_id": "a", "services": [], "turns": [TURN] * 2}]),
    "taskmaster.json": dumped([{"conversation_id": "a", "utterances": [TURN] * 2}]),
    "persona.json": dumped([{"persona": ["i run."], "dialogue": [["hi", "ho"]]}]),
}
TABLES = {
    "wines.csv": table(","),
    "wines.tsv": table("\t"),
    "wines.jsonl": dumped(*ROWS),
    "wines.json": dumped(ROWS),
    "wines.xlsx": made(workbook),
    "wines.sqlite": database(),
    "wines.xls": made(old_workbook),
    "wines.ods": open_document(ODS_ROWS),
    "wines.parquet": made(lambda file: parquet.write_table(pyarrow.Table.from_pylist(ROWS), file)),
}
PHOTOS = {
    f"a.{kind}": made(lambda file, kind=kind: Image.new("RGB", (9, 9)).save(file, kind))
    for kind in ("jpeg", "png", "gif", "tiff", "webp", "bmp")
}
SOUNDS = {"a.wav": sound("WAV"), "a.flac": sound("FLAC"), "a.sph": sound("NIST")}
