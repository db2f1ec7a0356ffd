"""The console's settings form, without a browser."""

from html import unescape
from html.parser import HTMLParser


class Tab(HTMLParser):
    """Tuning as it was when opened, with what a browser would send from it."""

    def __init__(self, browser, page):
        super().__init__()
        self.browser, self.page, self.fields, self._name = browser, unescape(page), [], None
        self._path = browser.response.url.path_qs
        self.feed(page.partition('<form id="edits"')[2])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self._name = given.get("name", self._name)
        is_unticked = given.get("type") == "checkbox" and "checked" not in given
        if (tag == "input" and not is_unticked) or "selected" in given:
            self.fields.append((self._name, given["value"]))

    def handle_data(self, data):
        if self.lasttag == "textarea" and data.strip():
            self.fields.append((self._name, data))

    async def save(self, edits):
        sent = [*(it for it in self.fields if it[0] not in edits), *edits.items()]
        return Tab(self.browser, (await self.browser.ask("POST", self._path, data=sent))[1])


async def tuning(browser, query=""):
    return Tab(browser, (await browser.ask("GET", f"tuning?{query}"))[1])
