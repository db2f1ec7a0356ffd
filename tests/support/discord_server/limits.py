"""Discord's limits on messages and modals. Each check yields the rules that a payload breaks."""


def message_faults(message):
    embeds, rows = message.get("embeds") or [], message.get("components") or []
    yield from _text("content", message.get("content"), 2000)
    yield from _text("nonce", message.get("nonce"), 25)
    if not (message.get("content") or embeds or rows or message.get("attachments")):
        yield "the message is empty"
    yield from _count("embeds", embeds, 0, 10)
    texts = [text for embed in embeds for text in _embed_texts(embed)]
    for name, text, limit, required in texts:
        yield from _text(name, text, limit, required=required)
    yield from _text("all embeds together", "".join(text or "" for _, text, _, _ in texts), 6000)
    for embed in embeds:
        yield from _count("embed fields", embed.get("fields", []), 0, 25)
    yield from _count("rows", rows, 0, 5)
    for row in rows:
        yield from _count("buttons in a row", row["components"], 1, 5)
    buttons = [button for row in rows for button in row["components"]]
    yield from _ids(buttons)
    for button in buttons:
        yield from _text("button label", button.get("label"), 80, required=True)


def modal_faults(modal):
    yield from _text("modal title", modal["title"], 45, required=True)
    yield from _ids([modal])
    yield from _count("modal components", modal["components"], 1, 5)
    yield from _ids([label["component"] for label in modal["components"]])
    for label in modal["components"]:
        yield from _text("label", label["label"], 45, required=True)
        yield from _text("label description", label.get("description"), 100)
        yield from _control_faults(label["component"])


def _control_faults(control):
    yield from _text("input value", control.get("value"), 4000)
    yield from _count(
        "defaults", control.get("default_values", []), 0, control.get("max_values", 1)
    )
    if control.get("required", True) and control.get("min_values") == 0:
        yield "a required select allows no values"
    if control["type"] == 3:
        yield from _count("options", control["options"], 1, 25)
        for option in control["options"]:
            yield from _text("option label", option["label"], 100, required=True)
            yield from _text("option value", option["value"], 100, required=True)
            yield from _text("option description", option.get("description"), 100)


def _embed_texts(embed):
    yield "embed title", embed.get("title"), 256, False
    yield "embed description", embed.get("description"), 4096, False
    yield "embed footer", embed.get("footer", {}).get("text"), 2048, False
    yield "embed author", embed.get("author", {}).get("name"), 256, False
    for field in embed.get("fields", ()):
        yield "field name", field["name"], 256, True
        yield "field value", field["value"], 1024, True


def _ids(components):
    ids = [component["custom_id"] for component in components]
    for custom_id in ids:
        yield from _text("custom_id", custom_id, 100, required=True)
    if len(set(ids)) < len(ids):
        yield "two components share a custom_id"


def _text(name, text, limit, *, required=False):
    if required and not (text or "").strip():
        yield f"{name} is empty"
    try:
        if len((text or "").encode("utf-16-le")) // 2 > limit:
            yield f"{name} is longer than {limit}"
    except UnicodeEncodeError:
        yield f"{name} is not valid Unicode"


def _count(name, items, least, most):
    if not least <= len(items) <= most:
        yield f"{name}: {len(items)} is not between {least} and {most}"
