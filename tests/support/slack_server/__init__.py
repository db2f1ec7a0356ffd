"""A Slack workspace on a loopback port: Web API, response URLs, Socket Mode and uploads.

    async with SlackServer() as slack:
        ann = slack.add_member("ann", admin=True)
        general = slack.add_channel("general")
        review = slack.add_channel("review", private=True)
        # In process: SlackConnection(slack.bot_token, slack.app_token, api_url=slack.api_url).
        # Another process: give it `slack.env`, and start it with asyncio.create_subprocess_exec,
        # since the server runs on the test's own loop.
        await slack.wait_until_connected()

        await slack.command(ann, general, "/polquad setup")
        form = await slack.wait_for_form(ann)
        await slack.submit(form, review=review, watched=[general])
        await slack.wait_for_reply(ann, "Saved")

        post = await slack.post(ann, general, "Some text")
        await slack.redeliver(post)
        card = await slack.wait_for_message(review, "Some text")
        await slack.click(ann, card, "Dismiss")

Leaving the block fails the test if `slack.violations` (an invalid payload, a late
acknowledgement, a reused trigger, a shared card overwritten) or `slack.pings` holds anything.

`server.py` has every call, and `state.py` the records that they return. As reported of the real
service, `replace_original` works only on a clicked message: after a command, a shortcut or a
form opened by one, each update is a new private reply.
"""

from tests.support.slack_server.server import SlackServer

__all__ = ["SlackServer"]
