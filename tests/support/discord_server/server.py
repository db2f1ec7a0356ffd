"""What a test does with the loopback Discord."""

import secrets

import discord
from aiohttp import web

from adapters.discord.permissions import FOR_ACTIONS
from tests.support.discord_server.gateway import Gateway
from tests.support.discord_server.records import WAIT_SECONDS, Exchange, wait_for
from tests.support.discord_server.rest import Rest
from tests.support.discord_server.world import FORUM, World, now

_API = "/api/v10"
_COMMAND, _CLICK, _SUBMIT = 2, 3, 5
_SLASH, _MESSAGE_MENU = 1, 3
_TEXT_INPUT = 4
_REPLY = 19


class DiscordServer:
    """`calls` lists every REST call. `violations` lists broken limits, late or double answers,
    unknown routes and writes that allowed mentions; it should stay empty."""

    token = "loopback-token"

    def __init__(self, *, message_content_intent=True):
        self.world = World(message_content_intent=message_content_intent)
        self.gateway = Gateway(self.world, self.token)
        self._rest = Rest(self.world, self.gateway, self.token)
        self.guild_id, self.bot_id = self.world.guild_id, self.world.bot_id
        self.calls, self.violations = self._rest.calls, self._rest.violations

    async def __aenter__(self):
        app = web.Application(client_max_size=10 * 2**20)
        app.add_routes([web.get("/gateway", self.gateway.handle), *self._rest.routes(_API)])
        app.router.add_get("/attachments/{id}", self._serve_file)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url, self.gateway_url = f"http://{address}{_API}", f"ws://{address}/gateway"
        self._rest.files_url = f"http://{address}/attachments"
        return self

    async def __aexit__(self, *exception):
        await self.gateway.drop()
        await self._runner.cleanup()

    @property
    def environment(self):
        """The settings that point `polquad run` here."""
        return {
            "DISCORD_TOKEN": self.token,
            "POLQUAD_DISCORD_API_URL": self.api_url,
            "POLQUAD_DISCORD_GATEWAY_URL": self.gateway_url,
        }

    # Setting the scene, best done before the bot connects. Each returns an id.

    def add_channel(self, name, *, private=False):
        overwrites = self.world.private_overwrites() if private else []
        return self.world.add_channel(name, permission_overwrites=overwrites)

    def add_forum(self, name):
        return self.world.add_channel(name, type=FORUM)

    def add_thread(self, name, parent_id, *, archived=False):
        return self.world.add_thread(name, parent_id, archived=archived)

    def add_role(self, name):
        return self.world.add_role(name)

    def add_member(self, name, *, admin=False, roles=(), bot=False):
        admin_roles = [self.world.admin_role_id] if admin else []
        return self.world.add_member(name, [*roles, *admin_roles], bot=bot)

    def empower(self, *member_ids):
        """Give the bot, and these members, a high role with the invite for actions."""
        role_id = self.world.add_role("Acting", FOR_ACTIONS.value)
        self.world.roles[role_id]["position"] = 5
        for member_id in (self.bot_id, *member_ids):
            self.world.members[member_id]["roles"].append(role_id)
        return role_id

    def deny(self, channel_id, *names):
        """Take permissions from the bot in one channel."""
        overwrites = self.world.channels[channel_id]["permission_overwrites"]
        denied = discord.Permissions(**dict.fromkeys(names, True)).value
        allowed = sum(int(it["allow"]) for it in overwrites if it["id"] == self.bot_id) & ~denied
        overwrites[:] = [it for it in overwrites if it["id"] != self.bot_id]
        overwrites.append({"id": self.bot_id, "type": 1, "allow": allowed, "deny": denied})

    def fail_next(self, method, path_part, *, status, code=0):
        self._rest.faults.append((method, path_part, status, code))

    def on_send(self, call):
        """`call(channel_id)` runs when a send has arrived, and before it is answered."""
        self._rest.on_send = call

    def forget_nonces(self):
        """Discord does so after a few minutes, and then takes a repeated send as a new one."""
        self._rest.forget_nonces()

    # Members' posts.

    async def post(self, member_id, channel_id, text, **fields):
        """`fields` go into the message's payload."""
        message = self.world.add_message(member_id, channel_id, content=text, **fields)
        await self.redeliver(message)
        return message

    async def reply(self, member_id, message, text):
        reference = {"message_id": message.id, "channel_id": message.channel_id}
        fields = {"message_reference": reference, "referenced_message": message.payload}
        return await self.post(member_id, message.channel_id, text, type=_REPLY, **fields)

    async def redeliver(self, message):
        await self.gateway.emit("MESSAGE_CREATE", self.world.message_event(message))

    async def edit(self, message, text):
        await self.update(message, content=text, edited_timestamp=now())

    async def update(self, message, **fields):
        """Change anything else, as a pin or a link preview does."""
        message.payload |= fields
        await self.gateway.emit("MESSAGE_UPDATE", self.world.message_event(message))

    async def delete(self, *messages):
        """Several messages, of one channel, make a bulk deletion."""
        for message in messages:
            message.deleted = True
        place = {"guild_id": self.guild_id, "channel_id": messages[0].channel_id}
        ids = [message.id for message in messages]
        if len(ids) == 1:
            await self.gateway.emit("MESSAGE_DELETE", place | {"id": ids[0]})
        else:
            await self.gateway.emit("MESSAGE_DELETE_BULK", place | {"ids": ids})

    async def delete_thread(self, thread_id):
        await self.gateway.emit("THREAD_DELETE", self.world.channels.pop(thread_id))

    # Interactions. Each returns an Exchange, from which to await the answer.

    async def slash(self, member_id, channel_id, command, **arguments):
        """`command` is "neutralize" or, say, "polquad setup"."""
        name, _, subcommand = command.partition(" ")
        options = [{"type": 3, "name": key, "value": value} for key, value in arguments.items()]
        if subcommand:
            options = [{"type": 1, "name": subcommand, "options": options}]
        data = self._command(name, _SLASH) | {"options": options}
        return await self._interact(_COMMAND, member_id, channel_id, data)

    async def message_action(self, member_id, message, label):
        target = {"target_id": message.id, "resolved": {"messages": {message.id: message.payload}}}
        data = self._command(label, _MESSAGE_MENU) | target
        return await self._interact(_COMMAND, member_id, message.channel_id, data)

    async def click(self, member_id, message, label):
        data = {"component_type": 2, "custom_id": message.buttons[label]}
        return await self._interact(_CLICK, member_id, message.channel_id, data, message)

    async def submit(self, opened, answers):
        """Submit the form that an exchange opened. Fields left out keep their initial values."""
        controls = await opened.form()
        assert set(answers) <= set(controls), f"The form's fields are {list(controls)}"
        labels = [
            {"type": 18, "component": _filled(control, answers.get(name))}
            for name, control in controls.items()
        ]
        data = {"custom_id": opened.modal["custom_id"], "components": labels}
        return await self._interact(
            _SUBMIT, opened.member_id, opened.channel_id, data, opened.source
        )

    # Reading what the bot did.

    async def wait_until_ready(self, *, sessions=1, timeout=WAIT_SECONDS):
        """After restarting the bot, pass how many times it has been started."""
        gateway = self.gateway
        await wait_for(lambda: gateway.sockets and gateway.sessions >= sessions, "the bot", timeout)

    def bot_messages(self, channel_id):
        """The bot's public messages, oldest first."""
        return [message for message in self.world.history(channel_id) if message.writes]

    def direct_channel(self, member_id):
        return self.world.direct_channel(member_id)["id"]

    def whispers(self, member_id):
        """The bot's messages in the private threads that a member was added to."""
        threads = (id_ for id_, ids in self.world.thread_members.items() if member_id in ids)
        return [message for thread_id in threads for message in self.bot_messages(thread_id)]

    async def wait_for_message(self, channel_id, containing="", *, timeout=WAIT_SECONDS):
        """Wait until a message of the bot's, new or edited, shows these words."""

        def find():
            return next((m for m in self.bot_messages(channel_id) if m.shows(containing)), None)

        return await wait_for(find, f"a message containing {containing!r}", timeout)

    async def _serve_file(self, request):
        return web.Response(body=self.world.files[request.match_info["id"]])

    def _command(self, name, kind):
        for command in self.world.commands:
            if (command["name"], command["type"]) == (name, kind):
                return {"id": command["id"], "name": name, "type": kind}
        raise AssertionError(f"The bot has not registered {name!r}")

    async def _interact(self, kind, member_id, channel_id, data, source=None):
        world, channel = self.world, self.world.channels[channel_id]
        exchange = Exchange(world.new_id(), secrets.token_hex(), member_id, channel_id, source)
        world.exchanges[exchange.token] = exchange
        event = {
            "id": exchange.id,
            "token": exchange.token,
            "application_id": self.bot_id,
            "type": kind,
            "version": 1,
            "attachment_size_limit": 10 * 2**20,
            "channel": channel,
            "data": data,
        }
        if "guild_id" in channel:
            member = world.members[member_id] | {"permissions": world.permissions_of(member_id)}
            event |= {"guild_id": self.guild_id, "member": member}
        else:
            event["user"] = world.user(member_id)
        if source:
            event["message"] = source.payload
        await self.gateway.emit("INTERACTION_CREATE", event)
        return exchange


def _filled(control, answer):
    if control["type"] == _TEXT_INPUT:
        given = {"value": control.get("value", "") if answer is None else answer}
    elif answer is None:
        chosen = [option["value"] for option in control.get("options", ()) if option["default"]]
        given = {"values": chosen + [str(v["id"]) for v in control.get("default_values", ())]}
    else:
        given = {"values": [answer] if isinstance(answer, str) else list(answer)}
    name = control["custom_id"]
    assert any(given.values()) or not control.get("required", True), f"{name!r} is required"
    return {"type": control["type"], "custom_id": name} | given
