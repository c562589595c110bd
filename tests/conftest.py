import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.clients import ApiClient, page_client
from tests.study import make_study

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    if not (folder := os.environ.get("ASSAY_REFERENCE_DATA")):
        pytest.skip("Set ASSAY_REFERENCE_DATA to the folder of public reference data to run this test.")
    return Path(folder)


@pytest.fixture
def study(db):
    return make_study()


@pytest.fixture
def api(db):
    """`api(member)` calls the REST API with that member's token."""
    return lambda member: ApiClient(member.user)


@pytest.fixture
def signed_in(db):
    """`signed_in(member)` asks for pages with that member's session."""
    return lambda member: page_client(member.user)
