"""A Discord on 127.0.0.1, REST and gateway, for a bot in this or another process.

    async with DiscordServer() as discord:
        general = discord.add_channel("general")
        review = discord.add_channel("review", private=True)
        admin = discord.add_member("admin", admin=True)
        ...  # start `polquad run` with discord.environment added to its environment
        await discord.wait_until_ready()

        setup = await discord.slash(admin, general, "polquad setup")
        print(await setup.form())
        saved = await discord.submit(setup, {"review": [review], "watched": [general]})
        await saved.reply()

        await discord.post(admin, general, "some text")
        card = await discord.wait_for_message(review, containing="some text")
        click = await discord.click(admin, card, "Perspectives")
        print((await click.reply()).text)
        assert not discord.violations

Ids are strings. The server runs on the test's event loop, so do not block that loop. It holds one
guild, and replays nothing: a session that missed an event cannot be resumed. The bot has only the
default invite's permissions, until `empower` adds those for actions or `deny` takes some away.
"""

from tests.support.discord_server.server import DiscordServer

__all__ = ["DiscordServer"]
