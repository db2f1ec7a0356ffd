"""A modal's state, as Slack reports it on submission."""

from tests.support.slack_server.block_kit import options_of

# By element type: the key of its value, and the key that prefills it.
_KEYS = {
    "plain_text_input": ("value", "initial_value"),
    "static_select": ("selected_option", "initial_option"),
    "multi_static_select": ("selected_options", "initial_options"),
    "users_select": ("selected_user", "initial_user"),
    "multi_users_select": ("selected_users", "initial_users"),
    "conversations_select": ("selected_conversation", "initial_conversation"),
    "multi_conversations_select": ("selected_conversations", "initial_conversations"),
}


def state_values(modal, answers):
    unknown = answers.keys() - modal.fields.keys()
    assert not unknown, f"the form has {list(modal.fields)}, not {unknown}"
    return {name: _state(block, answers) for name, block in modal.fields.items()}


def _state(block, answers):
    name, element = block["block_id"], block["element"]
    value_key, initial_key = _KEYS[element["type"]]
    is_multi = element["type"].startswith("multi_")
    if name in answers:
        given = answers[name] or []
        values = [given] if isinstance(given, str) else list(given)
        if element["type"].endswith("static_select"):
            offered = {option["value"]: option for option in options_of(element)}
            values = [offered[value] for value in values]
        assert is_multi or len(values) <= 1, f"{name} takes one value"
        value = values if is_multi else next(iter(values), None)
    else:
        value = element.get(initial_key, [] if is_multi else None)
    assert value or block.get("optional"), f"{name} is required"
    return {element["action_id"]: {"type": element["type"], value_key: value}}
