import bz2
import json
import lzma

import py7zr
import pytest

from parlour import InputError
from parlour.archives.archive import zstd
from parlour.corpora.replies.markup import from_html, from_markdown, from_tokens
from parlour.corpora.replies.mixture import Mixture


def read(*paths):
    mixture = Mixture(paths)
    return [(pair.prompt, pair.reply) for pair in mixture], " ".join(mixture.skipped.notes())


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def comment(own, parent, body):
    return json.dumps({"id": own, "parent_id": parent, "link_id": "t3_a", "body": body}) + "\n"


DUMP = (
    comment("c", "t1_b", "**Thanks** &amp; bye")  # before its parent
    + comment("b", "t3_a", "See [this](http://x.org/a_(b))")
    + comment("d", "t1_b", "[deleted]")
    + comment("e", "t1_d", "Why delete?")
    + '{"id": "f", "bo\n'
    + comment("a", "t1_c", "&gt; Thanks\n\nA comment numbered like the submission")
).encode()
LONG_WINDOW = {zstd.CompressionParameter.window_log: 31}


def long_window(data):
    compressor = zstd.ZstdCompressor(options=LONG_WINDOW)
    return compressor.compress(data) + compressor.flush()


PACKED = {"RC": bytes, "RC.bz2": bz2.compress, "RC.xz": lzma.compress, "RC.zst": long_window}


@pytest.mark.parametrize("name", PACKED)
def test_reddit_threads_are_rebuilt_and_what_is_skipped_is_told(tmp_path, name):
    pairs, notes = read(written(tmp_path / name, PACKED[name](DUMP)))
    assert pairs == [
        ("Thanks & bye", "A comment numbered like the submission"),
        ("See this", "Thanks & bye"),
    ]
    assert f"1 damaged records; the first is {tmp_path / name}, line 5" in notes
    assert "1 deleted or empty posts" in notes and "2 replies to a post that is deleted" in notes


def test_a_parent_may_be_in_another_file_or_be_the_submission(tmp_path):
    written(tmp_path / "RC_1", comment("c", "t1_b", "Second"))
    written(tmp_path / "RC_2", comment("b", "t3_a", "First"))
    written(tmp_path / "RS_1", '{"id": "a", "title": "Title", "num_comments": 2}')
    assert read(tmp_path)[0] == [("Title", "First"), ("First", "Second")]


@pytest.mark.parametrize("name", list(PACKED)[1:])
def test_a_cut_dump_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}.*cut short"):
        read(written(tmp_path / name, PACKED[name](DUMP)[:-20]))


POSTS = """<posts>
<row Id="1" PostTypeId="1" Title="Why?" Body="&lt;p&gt;I wonder.&lt;/p&gt;"/>
<row Id="2" PostTypeId="2" ParentId="1"
 Body="&lt;p&gt;Be&lt;b&gt;cause&lt;/b&gt;.&lt;/p&gt;&lt;pre&gt;x&lt;/pre&gt;"/>
<row Id="3" PostTypeId="2" ParentId="1" Body="Gone" DeletionDate="2020"/>
<row Id="4" PostTypeId="2" Body="No parent"/>
</posts>"""
COMMENTS = """<comments>
<row Id="1" PostId="2" Text="Sure?"/><row Id="2" PostId="2" Text="@me Yes."/>
</comments>"""


def test_stack_exchange_sites_are_kept_apart_even_in_7z(tmp_path):
    (tmp_path / "other").mkdir()
    written(tmp_path / "other" / "Posts.xml", POSTS.replace("Why", "How"))
    for name, content in (("Posts", POSTS), ("Comments", COMMENTS)):
        with py7zr.SevenZipFile(tmp_path / f"site.com-{name}.7z", "w") as archive:
            archive.writestr(content, f"{name}.xml")
    pairs, notes = read(tmp_path)
    answers = {("I wonder. Why?", "Because."), ("I wonder. How?", "Because.")}
    assert set(pairs) == answers | {("Because.", "Sure?"), ("Sure?", "Yes.")}
    assert {pair.thread for pair in Mixture([tmp_path])} == {"1"}
    assert "2 damaged records" in notes and "Posts.xml, row 4" in notes
    cut = tmp_path / "site.com-Posts.7z"
    with pytest.raises(InputError, match=r"Posts\.7z.*cut short"):
        read(written(cut, cut.read_bytes()[:-30]))


def test_xml_entities_are_never_expanded(tmp_path):
    secret = written(tmp_path / "secret", "hidden")
    entity = f'<!DOCTYPE posts [<!ENTITY e SYSTEM "{secret.as_uri()}">]><posts>&e;</posts>'
    with pytest.raises(InputError, match="declares entities"):
        read(written(tmp_path / "Posts.xml", entity))
    with pytest.raises(InputError, match=r"Posts\.xml.*line 3"):
        read(written(tmp_path / "Posts.xml", POSTS[:150]))


SUBRIP = """1
00:00:01,000 --> 00:00:02,000
<i>Where is the café...</i>

2
00:00:02,100 --> 00:00:03,000
...that you like?

3
00:00:03,500 --> 00:00:05,000
- [sighs] Closed.
- ANN: Oh.

4
00:01:00,000 --> 00:01:02,000
A new scene.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_subtitles_join_sentences_split_speakers_and_stop_at_pauses(tmp_path, encoding):
    pairs, _ = read(written(tmp_path / "a.srt", SUBRIP.replace("\n", "\r\n").encode(encoding)))
    question = "Where is the café that you like?"
    assert pairs == [(question, "Closed."), (f"{question}\nClosed.", "Oh.")]


@pytest.mark.parametrize(
    "content",
    [
        'prompt,reply\n"Tea, or café?",Tea.\n',
        'My chats\r\n\r\nid;Reply;PROMPT\r\n1;Tea.;"Tea, or\r\ncafé?"\r\n;;\r\n'.encode("cp1252"),
        "Question\tAnswer\nTea, or café?\tTea.\n".encode("utf-16"),
        '\ufeff"prompt", "reply"\r"Tea, or café?", "Tea."\r',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(written(tmp_path / "own.csv", content)) == ([("Tea, or café?", "Tea.")], "")


def test_only_the_assistant_replies(tmp_path):
    roles = ["system", "user", "assistant", "user", "assistant"]
    messages = [{"role": role, "content": f"turn {n}"} for n, role in enumerate(roles)]
    messages[1]["content"] = [{"type": "text", "text": "turn 1"}]
    lines = [{"messages": messages}, messages[1:3], {"prompt": "p", "completion": "c"}]
    pairs, _ = read(written(tmp_path / "own.jsonl", "\n\n".join(map(json.dumps, lines))))
    first = ("turn 1", "turn 2")
    assert pairs == [first, ("turn 1\nturn 2\nturn 3", "turn 4"), first, ("p", "c")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "left,right\n1,2\n", "no header row names the column prompt"),
        (
            "a.csv",
            "prompt,reply\nHi,there\nWell, hello,you\n",
            "line 3: 3 cells under a header of 2",
        ),
        (
            "a.csv",
            'prompt,reply\n"Hi,there\nyou,too\n',
            "line 3: not a table: unexpected end of data",
        ),
        ("a.jsonl", '{"prompt": "a", "reply": "b"}\n{"prompt": \n', "line 2: expected"),
        ("a.jsonl", '{"colour": "red"}', "line 1: expected"),
        ("a.srt", "Not subtitles\n\nat all", "line 1: not a SubRip cue"),
    ],
)
def test_a_users_own_faulty_file_is_refused_with_its_place(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(written(tmp_path / name, content))


def test_plain_text_survives_cleaning():
    for text in ("2 * 3 is snake_case, and/or #1", "你好 👋", "a < b"):
        assert from_markdown(text) == text
    assert from_html("<p>a &lt;b&gt; c</p><p>d</p>") == "a <b> c d"
    assert from_tokens("Fine.She ' s in , it 's $ 5 ( net ) !") == "Fine. She's in, it's $5 (net)!"


@pytest.mark.parametrize(
    ("folder", "name", "records"),
    [
        ("dailydialog", "dailydialog", 87_171 + 8_069 + 7_740 - 13_118),
        ("reddit", "reddit", 409),
        ("stackexchange/beer", "stack exchange", 1_572),
        ("ptb-sample", "treebank", 3_914),
        ("gum", "treebank", 4_636),
        ("timit-sample", "timit", 128),
        ("coco/captions_photos.json", "coco", 592),
    ],
)
def test_real_corpora_are_recognised_and_counted(parlour_, data, folder, name, records):
    shown = parlour_("data", "show", data / folder)
    assert (shown["format"], shown["records"]) == (
        name,
        pytest.approx(records, abs=5 * ("beer" in folder)),
    )


def test_uploads_of_one_film_are_one_thread_and_corpora_mix(data):
    threads = {pair.thread for pair in Mixture([data / "opensubtitles"])}
    assert threads == {"film 209475", "film shrek3", "film spartacus"}
    mixture = Mixture([data / "reddit", data / "personachat"])
    assert sum(1 for _ in mixture) > 20_000 and mixture.formats == {"reddit", "personachat"}
