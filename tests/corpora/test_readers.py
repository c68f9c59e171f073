import gzip
import io
import json
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from parlour import InputError
from parlour.archives import archive, entry
from parlour.corpora.dialogues import read_corpus

TASKMASTER = json.dumps(
    [
        {
            "conversation_id": f"d{n}",
            "utterances": [
                {"speaker": "USER", "text": f"Café {n}?"},
                {"speaker": "ASSISTANT", "text": "Yes."},
            ],
        }
        for n in range(20)
    ]
)
PERSONAS = (
    "1 your persona: i swim.\n2 __SILENCE__\thi there\n3 hello\tdo you swim ?\t\ta|b\n1 hey\tyo\n"
)
SCENE = """
INT. KITCHEN - NIGHT

Ada stirs a pot.

                    ADA (V.O.)
               (to herself)
          It needs salt,
          I think.
Bo comes in.

                    BO
          It does not.

                                   CUT TO:

                    BO (CONT'D)
          Really.
"""


def said(dialogue):
    return [(turn.speaker, turn.text) for turn in dialogue.turns]


@pytest.mark.parametrize(
    ("path", "format", "records"),
    [
        ("multiwoz21", "multiwoz", 1999),
        ("multiwoz21/val.json.zip", "multiwoz", 999),
        ("unified/camrest", "unified", 676),
        ("unified/dailydialog/dummy_data.json.gz", "unified", 10),
        ("taskmaster/TM-4-2024.tar.xz", "taskmaster", 3710),
        ("taskmaster/TM-1-sample.json", "taskmaster", 1),
        ("personachat/valid_self_original_no_cands.txt.gz", "personachat", 1000),
        ("personachat", "personachat", 2000),
        ("sgd", "sgd", 1259),
    ],
)
def test_real_corpora(parlour_, data, path, format, records):
    shown = parlour_("data", "show", data / path)
    assert (shown["format"], shown["records"]) == (format, records)


def test_every_real_film_is_read_and_stays_in_one_split(data):
    corpus = read_corpus(data / "movie-scripts")
    learnt, tested = ({d.group for d in part} for part in corpus.hold_out())
    assert (corpus.format, len(learnt), len(tested), learnt & tested) == ("scripts", 36, 4, set())


def test_a_corpus_with_a_test_split_is_tested_on_it(data):
    learnt, tested = read_corpus(data / "sgd").hold_out()
    assert ({d.split for d in learnt}, {d.split for d in tested}) == (
        {"train", "validation"},
        {"test"},
    )


@pytest.mark.parametrize(
    "saved", [str, lambda s: s.replace("\n", "\r\n"), lambda s: s.replace("\n", "\n\n")]
)
def test_scripts_keep_speech_and_drop_the_rest(tmp_path, saved):
    (tmp_path / "script.txt").write_bytes(saved(SCENE * 10).encode())
    dialogues = read_corpus(tmp_path).dialogues
    assert len(dialogues) == 10
    assert said(dialogues[3]) == [
        ("ADA", "It needs salt, I think."),
        ("BO", "It does not. Really."),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_parlai_lines(tmp_path, encoding):
    (tmp_path / "train.txt").write_text(PERSONAS, encoding, newline="\r\n")
    first, second = read_corpus(tmp_path).dialogues
    assert said(first) == [("A", "hi there"), ("B", "hello"), ("A", "do you swim ?")]
    assert (second.split, len(second.turns)) == ("train", 2)


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, content)
    return packed.getvalue()


def tarred(name, content):
    packed, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as file:
        file.addfile(member, io.BytesIO(content))
    return packed.getvalue()


PACKINGS = {
    "c.json": bytes,
    "C.JSON.gz": gzip.compress,
    "c.zip": partial(zipped, "a/c.json"),
    "c.tgz": partial(tarred, "../c.json"),
    "nested.zip": lambda content: zipped("c.tar.gz", tarred("c.json", content)),
}


@pytest.mark.parametrize("name", PACKINGS)
def test_any_packing_reads_the_same_and_a_cut_one_is_named(tmp_path, name):
    packed = PACKINGS[name](TASKMASTER.encode())
    (tmp_path / name).write_bytes(packed)
    corpus = read_corpus(tmp_path / name)
    assert said(corpus.dialogues[7]) == [("user", "Café 7?"), ("system", "Yes.")]
    assert [len(part) for part in corpus.hold_out()] == [18, 2]
    (tmp_path / name).write_bytes(packed[: len(packed) // 2])
    with pytest.raises(InputError, match=f"{name}.*cut short"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("name", ["C.JSON.gz", "c.zip", "c.tgz"])
def test_archives_cannot_expand_without_limit(tmp_path, monkeypatch, name):
    for module in (archive, entry):
        monkeypatch.setattr(module, "MAX_BYTES", 1000)
    (tmp_path / name).write_bytes(PACKINGS[name](b" " * 5000))
    with pytest.raises(InputError, match="unpacks to more than 1,000 bytes"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("c.json", "", "it is empty"),
        ("c.json", "[]", "it is empty"),
        ("c.json", '[{"colour": "red"}]', "no dialogues in a known format"),
        ("c.txt", "Dear diary", "no dialogues in a known format"),
        (
            "c.json",
            TASKMASTER.replace('"text": "Caf\\u00e9 3?"', '"txt": 1'),
            "dialogue 4 is not in taskmaster's format",
        ),
        ("c.txt", PERSONAS + "2 and th", "line 5: .* cut short"),
    ],
)
def test_bad_corpora_are_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_corpus(tmp_path / name)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "served").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_data_get(parlour_, mirror, tmp_path):
    served, flags = tmp_path / "served", ["--mirror", mirror, "--out", tmp_path / "got"]
    assert "404" in parlour_.refuses("data", "get", "woz", *flags)
    (served / "self-dialogs.json").write_text(TASKMASTER)
    assert "does not match" in parlour_.refuses("data", "get", "taskmaster", *flags)
    assert [path.name for path in tmp_path.iterdir()] == ["served"]

    (served / "data.zip").write_bytes(zipped("c.json", TASKMASTER[:-9]))
    complaint = parlour_.refuses("data", "get", "woz", *flags[:-1], tmp_path / "unread")
    assert "cut short" in complaint and "is kept" in complaint
    assert (tmp_path / "unread/data.zip").exists()

    (served / "data.zip").write_bytes(zipped("c.json", TASKMASTER))
    assert parlour_("data", "get", "woz", *flags)["records"] == 20
    assert (tmp_path / "got/data.zip").read_bytes() == (served / "data.zip").read_bytes()
    assert "never overwritten" in parlour_.refuses("data", "get", "woz", *flags)
