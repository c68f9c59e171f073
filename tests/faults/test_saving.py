"""A file as people really save it reads as the clean one does. An archive does no harm."""

import gzip
import lzma
import tarfile

import pytest

from parlour import InputError
from parlour.archives import budget as room
from parlour.archives.archive import zstd
from parlour.corpora.summary import summarise

from .samples import CORPORA, TREES, made, tarred, zipped

TEXTS = [name for name, data in CORPORA.items() if data.isascii() and b"\0" not in data]
WAYS = {
    "Windows": lambda name, data: (name, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
    "UTF-16": lambda name, data: (name, data.decode().replace("utf-8", "utf-16").encode("utf-16")),
    "capitals": lambda name, data: (name.upper(), data),
    "no last newline": lambda name, data: (name, data.rstrip()),
    "blank lines after": lambda name, data: (name, data + b"\n\n"),
    "gzip": lambda name, data: (f"{name}.gz", gzip.compress(data)),
    "a Mac's zip": lambda name, data: (
        "x.zip",
        zipped({name: data, f"__MACOSX/._{name}": b"\0\5"}),
    ),
    "tar.zst": lambda name, data: ("x.tar.zst", zstd.compress(tarred({f"x/{name}": data}))),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, name):
    def read(way, name, data):
        (path := tmp_path / way / name).parent.mkdir()
        path.write_bytes(data)
        try:
            return summarise(path)
        except InputError as error:
            return str(error)

    clean = read("clean", name, CORPORA[name])
    assert clean.records
    saved = {way: read(way, *save(name, CORPORA[name])) for way, save in WAYS.items()}
    assert {way: found for way, found in saved.items() if found != clean} == {}


@pytest.mark.parametrize(
    ("name", "bomb"),
    [
        ("lines.txt.gz", lambda: gzip.compress(b"a __eou__ b __eou__" + b" \n" * 2**20)),
        ("lines.txt.xz.gz", lambda: gzip.compress(lzma.compress(b"a __eou__" + b" \n" * 2**20))),
        ("many.zip", lambda: zipped({f"{n}.mrg": TREES + b" " * 2**19 for n in range(3)})),
        ("skipped.tgz", lambda: gzip.compress(tarred({"a.bin": bytes(2**21), "a.mrg": TREES}))),
        (
            "nested.zip",
            lambda: zipped({f"{n}.mrg.gz": gzip.compress(b" " * 2**19) for n in range(3)}),
        ),
    ],
)
def test_no_archive_expands_without_limit(monkeypatch, tmp_path, name, bomb):
    monkeypatch.setattr(room, "MAX_BYTES", 2**20)
    (tmp_path / name).write_bytes(bomb())
    with pytest.raises(InputError, match=f"{name}.*unpacks to more than"):
        summarise(tmp_path / name)


def test_no_archive_writes_anywhere(monkeypatch, tmp_path):
    def with_a_link(file):
        with tarfile.open(fileobj=file, mode="w") as archive:
            link = tarfile.TarInfo("link.mrg")
            link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private.mrg")
            archive.addfile(link)

    (folder := tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(folder)
    escaping = {"../up.mrg": TREES, str(tmp_path / "absolute.mrg"): TREES}
    files = {"x.zip": zipped(escaping), "x.tar": tarred(escaping), "y.tar": made(with_a_link)}
    for name, data in (files | {"../../private.mrg": TREES}).items():
        (folder / name).write_bytes(data)
    before = sorted(tmp_path.rglob("*"))
    assert summarise(folder).records == 8
    assert sorted(tmp_path.rglob("*")) == before
