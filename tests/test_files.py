import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from parlour.files import decode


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
