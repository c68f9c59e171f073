import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parlour import InputError
from parlour.corpora import dataset as shelves
from parlour.corpora.dataset import Dataset, Item


def shelf_of(items):
    return Dataset.of(repr(items), (), lambda facts: items)


def texts(shelf):
    return [
        {shelf.text(row) for row in rows} for rows in (shelf.train, shelf.validation, shelf.test)
    ]


@given(st.integers(3, 60), st.integers(1, 4), st.sampled_from(["", "train", "validation", "test"]))
def test_groups_stay_whole_and_no_split_is_empty(groups, each, named):
    items = [Item(f"{g} {n}", str(g), named) for n in range(each) for g in range(groups)]
    splits = [{text.split()[0] for text in part} for part in texts(shelf_of(items))]
    assert all(splits)
    assert sum(map(len, splits)) == len(set().union(*splits)) == groups
    assert texts(shelf_of(items[::-1])) == texts(shelf_of(items))


def test_a_corpus_keeps_its_own_splits_and_loses_repeats_of_them():
    named = {"train": "abc", "validation": "bc", "test": "c"}
    items = [Item(text, text + split, split) for split, own in named.items() for text in own]
    shelf = shelf_of(items)
    assert texts(shelf) == [{"a"}, {"b"}, {"c"}]
    assert shelf.facts["notes"] == ["2 examples repeat held-out ones and are not trained on"]


def test_without_a_test_split_nothing_is_tuned_on_the_reported_one():
    items = [Item(str(n), str(n), "train" if n < 50 else "validation") for n in range(60)]
    train, validation, test = texts(shelf_of(items))
    assert (len(train), len(validation), test) == (45, 5, set(map(str, range(50, 60))))


def test_chunks_change_nothing_and_the_held_out_count_is_bounded(monkeypatch):
    monkeypatch.setattr(shelves, "MAX_HELD_OUT", 20)
    monkeypatch.setattr(shelves, "CHUNK", 512)
    train, validation, test = texts(shelf_of([Item(str(n), str(n)) for n in range(3000)]))
    assert len(train | validation | test) == len(train) + len(validation) + len(test) == 3000
    assert 5 < len(validation) < 60 and 5 < len(test) < 60


def test_it_is_prepared_once_and_again_when_a_file_changes(tmp_path):
    (file := tmp_path / "corpus").write_text("one")
    reads = []

    def read(facts):
        reads.append(file.read_text())
        yield Item(reads[-1], "", numbers=np.array([[1.5, 2], [3, 4]]))

    assert Dataset.of("key", [tmp_path], read).numbers(0).tolist() == [[1.5, 2], [3, 4]]
    Dataset.of("key", [tmp_path], read)
    file.write_text("another")
    shelf = Dataset.of("key", [tmp_path], read)
    assert (reads, list(shelf.texts())) == (["one", "another"], ["another"])
    (shelf.folder / "texts").write_bytes(b"ano")
    with pytest.raises(InputError, match="only a cache"):
        Dataset.of("key", [tmp_path], read)
