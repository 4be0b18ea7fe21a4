import pytest

from hodl import datasets
from hodl._io.files import switched_on


@pytest.fixture(scope="session")
def real_data():
    """Call a loader of real data. Without the data, skip with the reason; under --full, fail."""

    def load(loader):
        try:
            return loader()
        except datasets.DataUnavailable as error:
            if switched_on("HODL_STRICT"):
                raise
            pytest.skip(f"needs real data. {str(error).splitlines()[0]}")

    return load


@pytest.fixture(scope="session")
def atis(real_data):
    return real_data(datasets.load_atis)


@pytest.fixture
def no_data(tmp_path, monkeypatch):
    """A machine with no network, no data and an empty cache."""
    for variable in ("HODL_DATA", "HODL_STRICT", "HODL_QUICK"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HODL_OFFLINE", "1")
    monkeypatch.setenv("HODL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def own_exercises(monkeypatch):
    """Forget, after the test, the exercises that a checks file adds."""
    from hodl.course.exercises import added, registry

    monkeypatch.setattr(registry, "_exercises", dict(registry.all_exercises()))
    yield
    registry.all_exercises.cache_clear()
    added.add_exercises.cache_clear()
