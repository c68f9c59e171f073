"""Time the readers on real files and on ten times as much, beside each format's usual one."""

import gzip
import io
import json
import tempfile
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import nltk.data
from nltk.corpus.reader import BracketParseCorpusReader
from pycocotools.coco import COCO
from timing import command, flags, heading, report, take_turns

from parlour.archives.archive import walk
from parlour.corpora import coco, guesswhat, treebank
from parlour.corpora.dialogues import read_corpus
from parlour.corpora.replies.mixture import Mixture


def boxes(name):
    def write(data, folder, times):
        content = json.loads(gzip.decompress((data / "coco" / name).read_bytes()))
        images, notes = content["images"], content["annotations"]
        shifts = range(0, times * 10**13, 10**13)
        content["images"] = [
            image | {"id": image["id"] + s, "file_name": f"{s}{image['file_name']}"}
            for s in shifts
            for image in images
        ]
        content["annotations"] = [
            note | {"id": note["id"] + s, "image_id": note["image_id"] + s}
            for s in shifts
            for note in notes
        ]
        (folder / "instances.json").write_text(json.dumps(content))

    return write


def trees(data, folder, times):
    for entry in treebank.tree_files([data / "ptb-sample"]):
        for copy in range(times):
            (folder / f"{copy}{entry.name}").write_bytes(entry.read())


def multiwoz(data, folder, times):
    (entry,) = walk([data / "multiwoz21/val.json.zip"], [".json"])
    dialogues = entry.json()
    copies = {f"{copy}{key}": own for copy in range(times) for key, own in dialogues.items()}
    with zipfile.ZipFile(
        folder / "val.json.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as file:
        file.writestr("val.json", json.dumps(copies))


def repeated(source, ending, name, least=1):
    def write(data, folder, times):
        entry = max(walk([data / source], [ending]), key=lambda entry: len(entry.read()))
        (folder / name).write_bytes((entry.read().rstrip() + b"\n") * times * least)

    return write


def pycocotools(folder):
    with redirect_stdout(io.StringIO()):
        COCO(folder / "instances.json")


def nltk_reader(folder):
    nltk.data.path.append(str(folder))
    return [*BracketParseCorpusReader(str(folder), r".*\.mrg").parsed_sents()]


def convlab_reader(folder):
    """As ConvLab-2 reads it."""
    with zipfile.ZipFile(folder / "val.json.zip") as archive:
        return json.load(archive.open("val.json"))


def read_trees(folder):
    return [
        t for e in treebank.tree_files([folder]) for t in treebank.read_trees(e.text(), e.place)
    ]


def read_boxes(folder):
    return coco.read_scenes([folder])


READERS = {
    "COCO's boxes": (boxes("instances_val2017.json.gz"), read_boxes, pycocotools),
    "COCO with masks": (boxes("instances_with_polygons_sample.json.gz"), read_boxes, pycocotools),
    "Treebank": (trees, read_trees, nltk_reader),
    "MultiWOZ": (multiwoz, read_corpus, convlab_reader),
    "DailyDialog": (
        repeated("dailydialog", ".txt", "dialogues.txt"),
        lambda f: [*Mixture([f])],
        None,
    ),
    "GuessWhat?!": (
        repeated("guesswhat", ".jsonl", "games.jsonl", 20),
        lambda folder: [*guesswhat.read_games([folder])],
        None,
    ),
}

if __name__ == "__main__":
    args = flags(__doc__)
    heading("Corpus", "Records", "`data show`", "Ten times", "Growth", "Python, ten times", "Peer")
    for name, (write, ours, peer) in READERS.items():
        with tempfile.TemporaryDirectory() as scratch:
            shown = []
            for times in (1, 10):
                (folder := Path(scratch, str(times))).mkdir()
                write(args.data, folder, times)
                shown.append(command("data", "show", folder))
            jobs = {job: lambda job=job, f=folder: job(f) for job in (ours, peer) if job}
            seconds = [f"{spent / 2:.2f} s" for spent in take_turns(jobs, 2, False).values()]
        (facts, small), (_, large) = shown
        report(name, f"{facts['records']:,}", small, large, large.over(small), *[*seconds, ""][:2])
