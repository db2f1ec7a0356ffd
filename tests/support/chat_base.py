"""What the drivers of both platforms share. `tests.support.chats` describes them."""

from tests.support.samples import eventually


class View:
    """Some of the bot's messages. Calling it lists their texts as they now stand."""

    def __init__(self, chat, messages):
        self._chat = chat
        self.messages = messages

    def __call__(self):
        return [self._chat.text_of(message) for message in self.messages()]

    def buttons(self):
        """The newest message's button ids, by label."""
        return self._chat.buttons_of(self.messages()[-1])

    async def with_button(self, label, containing=""):
        """Wait for a message with this button and these words, and return the newest."""

        def find():
            offering = [m for m in self.messages() if label in self._chat.buttons_of(m)]
            return next((m for m in reversed(offering) if containing in self._chat.text_of(m)), 0)

        try:
            return await eventually(find)
        except AssertionError:
            raise AssertionError(f"No {label!r} button with {containing!r} in {self()}") from None


class Chat:
    @property
    def cards(self):
        return self.posts(self.review)

    async def click(self, member, label, *, on=None, containing=""):
        message = await (on or self.cards).with_button(label, containing)
        return await self.press(member, message, label)

    async def click_for_form(self, member, label, *, on=None, containing=""):
        return await self.form_from(
            member, await self.click(member, label, on=on, containing=containing)
        )

    async def open_form(self, member, line, *, channel=None):
        return await self.form_from(member, await self.command(member, line, channel=channel))
