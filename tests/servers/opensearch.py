import pytest


@pytest.fixture(scope="session")
def opensearch():
    pytest.skip("OpenSearch is not installed")
