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


@given(st.text("abc ,\né€“”ü", max_size=30))
def test_so_does_what_windows_saves(text):
    assert decode(f"café {text}".encode("cp1252"), "a.txt") == f"café {text}"


def test_a_number_too_long_for_python_is_refused_by_name(tmp_path):
    (tmp_path / "a.toml").write_text(f"seeds = [{'9' * 5000}]")
    with pytest.raises(InputError, match=r"a\.toml: not TOML"):
        read_toml(tmp_path / "a.toml", Study)
