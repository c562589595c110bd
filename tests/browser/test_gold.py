import pytest

CODINGS = """id,text,coder,relevant,topic,tone
u1,Factories hire again.,coder-1,1,jobs,1
u1,Factories hire again.,coder-2,1,jobs,1
u/2&,Tariffs cost <b>jobs</b>.,coder-1,1,jobs,-1
u/2&,Tariffs cost <b>jobs</b>.,coder-2,1,trade,-1
u3,The port opens a museum.,coder-1,0,,0
u3,The port opens a museum.,coder-2,1,trade,1
"""


@pytest.fixture
def project(server, page):
    """The address of a project with one closed round, and `page` signed in."""
