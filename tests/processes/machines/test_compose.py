"""The steps for `compose.postgres.yaml`, with its settings and without its containers."""

from urllib.parse import urlsplit

import yaml

from tests.processes.machines.fleet import Fleet, tagged, until
from tests.support.databases import on_postgres
from tests.support.samples import ROOT

pytestmark = on_postgres


async def test_an_empty_server_gives_a_card_and_passes_doctor(sites, home, url, llm):
    services = yaml.safe_load((ROOT / "compose.postgres.yaml").read_text())["services"]
    given, server = services["bot"]["environment"], urlsplit(url)
    address = f"@127.0.0.1:{server.port}{server.path}"
    fleet = Fleet(
        sites, None, home, given["POLQUAD_DATABASE_URL"].replace("@postgres/polquad", address)
    )
    assert "PGPASSWORD" in given
    fleet.environment["PGPASSWORD"] = server.password

    async def doctor():
        async with fleet.started("doctor", llm) as examining:
            assert await examining.exit_status() == 0
        return " ".join(examining.log.split())

    assert "PostgreSQL is new" in await doctor()
    async with (
        fleet.started("run", llm),
        fleet.started(services["worker"]["command"], llm) as worker,
    ):
        await worker.logs("Working for")
        await until(lambda: all(site.is_connected for site in sites))
        for site in sites:
            await site.choose_channels(site.review, [site.general])
            await site.post(tagged("first"))
            await fleet.finished(site, ["first"])
        assert (await doctor()).count("is private and takes cards") == 2
