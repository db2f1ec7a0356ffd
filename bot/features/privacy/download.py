"""A member's data as a JSON file. It names nobody else: not who decided, nor who reported."""

import json
from dataclasses import asdict
from datetime import datetime

from bot import wording as shared
from bot.chat.sanctions import rule_of
from core.chat.card import Attachment
from core.chat.message import Community, Member
from core.chat.policy import Policy
from core.clock import now
from core.compass import MARKS
from core.scoring.reasons import BY_SCORE
from storage.privacy import MemberData
from storage.tables import Case, LensRequest, Request

FILENAME = "polquad-my-data.json"


def data_file(community: Community, member: Member, policy: Policy, data: MemberData) -> Attachment:
    document = {
        "made_at": now(),
        "platform": community.platform,
        "community_id": community.id,
        "member_id": member.id,
        "direct_messages": data.opt_in,
        "named_as_moderator": member.id in policy.moderators.member_ids,
        "named_as_exempt": member.id in policy.exempt.member_ids,
        "cases": [_case(case) for case in data.cases],
        "sanctions_whose_cases_are_gone": [
            {"action": each.act, "at": each.at, "detail": each.length, "rule": rule_of(each)}
            for each in data.kept_sanctions
        ],
        "posts_waiting_for_a_score": [
            post.model_dump(include={"channel_id", "message_id", "sent_at", "text"})
            for post in data.pending
        ],
        "neutralize_requests": [_request(request) for request in data.requests],
        "framing_maps": [_map(each) for each in data.maps if each.member_id == member.id],
        "your_posts_held_with_other_members_data": [
            *(case.reply_to_text for case in data.quoting_cases if case.reply_to_text),
            *(request.text for request in data.quoting_requests),
            *(each.text for each in data.maps if each.member_id != member.id),
        ],
        "your_actions_in_the_audit_log": [
            entry.model_dump(include={"at", "action", "case_id", "channel_id"})
            for entry in data.actions
        ],
    }
    text = json.dumps(document, ensure_ascii=False, indent=2, default=datetime.isoformat)
    return Attachment(FILENAME, text.encode())


def _case(case: Case) -> dict[str, object]:
    marks = {mark: mark in case.score.marks for mark in MARKS}
    score = {**case.model_dump(include={"x", "y", "magnitude", "political"}), **marks}
    return {
        "id": case.id,
        "channel_id": case.channel_id,
        "message_id": case.message_id,
        "author_name": case.author_name,
        "sent_at": case.sent_at,
        "text": case.text,
        "earlier_texts": case.earlier_texts or (),
        "edited_text": case.edited_text,
        "your_posts_just_before": case.lead_up,
        "score": score if case.is_scored else None,
        "reasons": [reason for reason in case.reasons if reason in BY_SCORE],
        "model": case.model,
        "status": case.status,
        "dismiss_reason": case.dismiss_reason,
        "explanation": _explanation(case),
        "rewrite": case.rewrite,
        "suggestion": case.suggestion_text,
        "appeal": case.appeal_state,
        "appeal_text": case.appeal_text,
        "actions": [
            {"action": each.act, "at": each.at, "detail": each.detail}
            for each in case.actions or ()
        ],
    }


def _map(request: LensRequest) -> dict[str, object]:
    return {
        "title": request.title,
        "text": request.text,
        "map": asdict(request.result) if request.result else None,
        "expires_at": request.expires_at,
    }


def _request(request: Request) -> dict[str, object]:
    best = request.result.best if request.result else None
    return {
        "text": request.text,
        "rewrite": best.text if best else None,
        "explanation": _explanation(request),
        "your_edit": request.draft,
        "expires_at": request.expires_at,
    }


def _explanation(row: Case | Request) -> dict[str, object] | None:
    if not (row.explanation and row.text):
        return None
    return shared.explanation_record(row.explanation, row.text)
