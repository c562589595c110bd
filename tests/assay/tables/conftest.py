import pytest

from assay.tables import ReadOptions
from assay.tables.opening import open_table


@pytest.fixture
def opened(tmp_path):
    """Opens content as an upload is opened: stored without its name."""

    def open_content(content, name="file.csv", **options):
        path = tmp_path / f"upload-{len(list(tmp_path.iterdir()))}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(path, ReadOptions(**options), name=name)

    return open_content
