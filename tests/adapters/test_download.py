import pytest

from adapters.download import download
from core.errors import RefusedError
from tests.support.file_host import FileHost


@pytest.fixture
def host():
    with FileHost() as serving:
        yield serving


async def test_a_file_is_read_up_to_the_limit_and_no_further(host):
    url = host.serve(f"{host.url}/a.txt", b"x" * 100)
    host.answers["/moved"] = (302, {"Location": "/a.txt"}, b"")
    assert await download(f"{host.url}/moved", origins=[host.url], limit=100) == b"x" * 100
    with pytest.raises(RefusedError, match="over 99 bytes"):
        await download(url, origins=[host.url], limit=99)
    with pytest.raises(RefusedError, match="HTTP 404"):
        await download(f"{host.url}/missing", origins=[host.url], limit=100)


async def test_no_other_host_is_asked_not_even_after_a_redirect(host):
    with FileHost() as other:
        elsewhere = other.serve(f"{other.url}/a.txt", b"words")
        host.answers["/away"] = (302, {"Location": elsewhere}, b"")
        host.answers["/loop"] = (302, {"Location": "/loop"}, b"")
        disguised = elsewhere.replace("http://", f"{host.url}@")
        for url in (elsewhere, f"{host.url}/away", f"{host.url}/loop", disguised, "", "http://["):
            with pytest.raises(RefusedError, match="own file host"):
                await download(url, origins=[host.url], limit=100)
        assert other.requests == []
