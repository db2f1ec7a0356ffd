"""The forms for moderators and for exemptions."""

from bot import wording as shared_wording
from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import control_id
from bot.chat.settings import community, wording
from bot.chat.settings.actions import Action
from bot.chat.settings.fields import IdList
from core.card import Answers, Form, Picks

_FORMS = {
    "moderator": (wording.MODERATORS, wording.MODERATORS_HINT),
    "exempt": (wording.EXEMPT, wording.EXEMPT_HINT),
}


async def open_form(context: Context, kind: str) -> None:
    lists = await _lists(context, kind)
    controls = tuple(field for picker, ids in lists.items() for field in picker.fields(ids))
    form = Form(control_id(Action.PEOPLE, kind), _FORMS[kind][0], controls)
    await context.interaction.responder.open(form)


async def save(context: Context, kind: str, answers: Answers) -> None:
    lists = await _lists(context, kind)
    values = {f"{kind}_{each.name}": each.read(answers, ids) or None for each, ids in lists.items()}
    await community.save(context, values)


async def _lists(context: Context, kind: str) -> dict[IdList, frozenset[str]]:
    if kind not in _FORMS:
        raise NotAllowedError(shared_wording.UNKNOWN_CONTROL)
    policy, hint = await context.policy(), _FORMS[kind][1]
    people = policy.moderators if kind == "moderator" else policy.exempt
    groups = f"{wording.GROUP[context.community.platform].capitalize()}s"
    return {
        IdList("members", wording.MEMBERS, Picks.MEMBERS, hint): people.member_ids,
        IdList("groups", groups, Picks.GROUPS, hint): people.group_ids,
    }
