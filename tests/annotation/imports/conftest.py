import pytest

from tests.importing import Importing


@pytest.fixture
def send(study, api):
    return Importing(study, api(study.researcher))
