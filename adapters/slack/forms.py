"""A form as a modal, and a submitted modal as answers."""

from collections.abc import Sequence

from adapters.slack.text import Json, cut, json_bytes, plain_text
from core.chat.card import Answers, Choice, Field, Form, Option, Picker, Picks, TextInput

_TITLE_LIMIT = 24
_LABEL_LIMIT = 2000
_INPUT_LIMIT = 3000
_OPTION_LIMIT = 75
_OPTIONS_PER_GROUP = 100
# Slack takes a view of 250 kB.
_MAX_BLOCKS_BYTES = 240_000
_ACTION_ID = "answer"


def form_view(form: Form, *, groups: Sequence[Option], private_metadata: str) -> Json:
    """`groups` are the workspace's user groups, for which Slack has no picker."""
    while True:
        blocks = [_block(field, groups) for field in form.fields]
        if not groups or json_bytes(blocks) <= _MAX_BLOCKS_BYTES:
            break
        groups = groups[: len(groups) * 3 // 4]
    return {
        "type": "modal",
        "callback_id": form.id,
        "title": plain_text(form.title, _TITLE_LIMIT),
        "submit": plain_text(form.submit_label, _TITLE_LIMIT),
        "close": plain_text("Cancel", _TITLE_LIMIT),
        "private_metadata": private_metadata,
        "blocks": blocks,
    }


def needs_groups(form: Form) -> bool:
    return any(isinstance(field, Picker) and field.picks is Picks.GROUPS for field in form.fields)


def read_answers(view: Json) -> Answers:
    states = view["state"]["values"]
    return Answers({name: _values(state[_ACTION_ID]) for name, state in states.items()})


def _values(state: Json) -> tuple[str, ...]:
    # Each kind of element has its own key: selected_user, selected_options and so on.
    found = next((v for k, v in state.items() if k == "value" or k.startswith("selected_")), None)
    items = found if isinstance(found, list) else [found]
    return tuple(item["value"] if isinstance(item, dict) else item for item in items if item)


def _block(field: Field, groups: Sequence[Option]) -> Json:
    element = _element(field, groups)
    if element is None:
        note = plain_text(f"{field.label}: there is nothing to choose from.", _LABEL_LIMIT)
        return {"type": "context", "elements": [note]}
    block = {
        "type": "input",
        "block_id": field.name,
        "label": plain_text(field.label, _LABEL_LIMIT),
        "optional": not field.required,
        "element": element | {"action_id": _ACTION_ID},
    }
    if field.hint:
        block["hint"] = plain_text(field.hint, _LABEL_LIMIT)
    return block


def _element(field: Field, groups: Sequence[Option]) -> Json | None:
    match field:
        case TextInput():
            element: Json = {"type": "plain_text_input", "multiline": field.multiline}
            if field.initial:
                element["initial_value"] = cut(field.initial, _INPUT_LIMIT)
            return element
        case Choice():
            initial = () if field.initial is None else (field.initial,)
            return _select(field.options, initial, many=False)
        case Picker():
            return _picker(field, groups)


def _picker(picker: Picker, groups: Sequence[Option]) -> Json | None:
    if picker.picks is Picks.GROUPS:
        # Current values stay on offer even if unlisted, so that saving cannot drop them unseen.
        known = {group.value: group for group in groups}
        current = [known.get(value, Option(value, value)) for value in picker.initial]
        return _select([*current, *groups], picker.initial, many=picker.many)
    noun = "user" if picker.picks is Picks.MEMBERS else "conversation"
    element: Json = {"type": f"multi_{noun}s_select" if picker.many else f"{noun}s_select"}
    if noun == "conversation":
        element["filter"] = {"include": ["public", "private"]}
    return element | _initial(noun, picker.initial, many=picker.many)


def _select(options: Sequence[Option], initial: Sequence[str], *, many: bool) -> Json | None:
    offered = list({option.value: _option(option) for option in options}.values())
    if not offered:
        return None
    element: Json = {"type": "multi_static_select" if many else "static_select"}
    if len(offered) <= _OPTIONS_PER_GROUP:
        element["options"] = offered
    else:
        element["option_groups"] = [
            {
                "label": plain_text(f"From {start + 1}", _OPTION_LIMIT),
                "options": offered[start : start + _OPTIONS_PER_GROUP],
            }
            for start in range(0, len(offered), _OPTIONS_PER_GROUP)
        ]
    chosen = [option for option in offered if option["value"] in initial]
    return element | _initial("option", chosen, many=many)


def _initial(noun: str, values: Sequence[object], *, many: bool) -> Json:
    if not values:
        return {}
    return {f"initial_{noun}s": list(values)} if many else {f"initial_{noun}": values[0]}


def _option(option: Option) -> Json:
    rendered = {"value": option.value, "text": plain_text(option.label, _OPTION_LIMIT)}
    if option.description:
        rendered["description"] = plain_text(option.description, _OPTION_LIMIT)
    return rendered
