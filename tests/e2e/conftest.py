import pytest

from harness import Program


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: too slow or too strict under a sanitizer")


@pytest.fixture
def app(tmp_path):
    return Program(tmp_path)
