"""A storage test runs on both databases, unless it is marked `on_sqlite` or `on_postgres`."""

import pytest

from tests.support.databases import BOTH, url_for


@pytest.fixture(params=BOTH)
def url(request):
    return url_for(request)
