import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from parlour import InputError
from parlour.files import decode, read_toml
from parlour.study.plan import Study


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@given(text=st.text(st.characters(exclude_categories=["C"]), max_size=30))
@example(text="b±c")
@example(text="©👋 ")
@example(text="charset=cp1252 и°")
def test_any_text_reads_back_as_it_was_saved(encoding, text):
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize(
    "text",
    [
        "café",
        "£5\n€7\n20°",
        "Bob\u2019s “Jalapeño” dip™",
        "Gewürztraminer\nChâteau Rosé\nSão Paulo",
        "Smørrebrød med røget ål",
        "Perché no? È così, più o meno.",
    ],
)
def test_so_does_what_windows_saves(text):
    assert decode(text.encode("cp1252"), "a.txt") == text


def test_another_encoding_is_refused_however_late_it_shows():
    text = "plain words\n" * 50_000 + "Plzeň\nDěčín\nTřebíč\n"
    with pytest.raises(InputError, match="its encoding is unclear"):
        decode(text.encode("cp1250"), "a.txt")


def test_a_number_too_long_for_python_is_refused_by_name(tmp_path):
    (tmp_path / "a.toml").write_text(f"seeds = [{'9' * 5000}]")
    with pytest.raises(InputError, match=r"a\.toml: not TOML"):
        read_toml(tmp_path / "a.toml", Study)
