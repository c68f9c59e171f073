from contextlib import closing

import pytest

from parlour.store.store import Store


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    """Where an empty store of each kind can be made."""
    if request.param == "sqlite":
        return str(tmp_path / "kept.sqlite")
    return request.getfixturevalue("postgres").new_store()


@pytest.fixture
def store(place):
    with closing(Store(place)) as store:
        yield store
