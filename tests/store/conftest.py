import pytest

from scraper_agent.store import Store


@pytest.fixture(params=["sqlite", "postgresql"])
def state(request, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "my state?#%é" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def store(state):
    with Store(state) as store:
        yield store
