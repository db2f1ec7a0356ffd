"""The JSON that a hosted model must answer in."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field, StringConstraints, ValidationError, create_model

from core.compass import AXIS_LIMIT, Position, Score
from core.errors import BadReplyError
from core.models import Prompt
from core.prompting import Prompts, chat_messages

RUBRIC = Prompts(__file__).template("rubric")

Coordinate = Annotated[float, Field(ge=-AXIS_LIMIT, le=AXIS_LIMIT, allow_inf_nan=False)]
Reply = TypeVar("Reply", bound=BaseModel)


class ScoreReply(BaseModel):
    x: Coordinate
    y: Coordinate
    abusive: bool = False
    threat: bool = False
    political: bool | None = None

    @property
    def score(self) -> Score:
        position, abusive = Position(self.x, self.y), self.abusive or self.threat
        return Score(position, abusive, self.threat, political=self.political)


class TextReply(BaseModel):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class ChoiceReply(BaseModel):
    answer: str


@dataclass(frozen=True)
class ReplyFormat(Generic[Reply]):
    reply_type: type[Reply]
    # Each field's schema, and a sketch of it for servers that ignore schemas. These are plainer
    # than pydantic's own, whose bounds and defaults some providers refuse.
    fields: dict[str, tuple[dict[str, Any], str]]

    @property
    def response_format(self) -> dict[str, Any]:
        schema = {
            "type": "object",
            "properties": {name: schema for name, (schema, _) in self.fields.items()},
            "required": list(self.fields),
            "additionalProperties": False,
        }
        named_schema = {"name": "reply", "strict": True, "schema": schema}
        return {"type": "json_schema", "json_schema": named_schema}

    def messages(self, prompt: Prompt) -> list[dict[str, str]]:
        shape = ", ".join(f'"{name}": {sketch}' for name, (_, sketch) in self.fields.items())
        instructions = f"{prompt.instructions}\n\nGive your answer as JSON only: {{{shape}}}"
        examples = [(request, self._as_json(answer)) for request, answer in prompt.examples]
        return chat_messages(instructions, examples, prompt.request)

    def parse(self, content: str) -> Reply:
        content = content.strip()
        if content.startswith("```"):
            content = content.strip("`").removeprefix("json").removeprefix("JSON")
        try:
            return self.reply_type.model_validate_json(content, strict=True)
        except ValidationError:
            pass  # Raised outside, because pydantic's error quotes the reply.
        raise BadReplyError("The model's reply was not in the format that was asked for.")

    def _as_json(self, answer: str) -> str:
        field, *others = self.fields
        # An example with several fields can only be written as JSON in the first place.
        return answer if others else json.dumps({field: answer}, ensure_ascii=False)


_AXES = dict.fromkeys("xy", ({"type": "number"}, "<number from -10 to 10>"))
_MARKS = dict.fromkeys(("political", "abusive", "threat"), ({"type": "boolean"}, "<true or false>"))
SCORE = ReplyFormat(ScoreReply, _AXES | _MARKS)
POSITION = ReplyFormat(ScoreReply, _AXES)
TEXT = ReplyFormat(TextReply, {"text": ({"type": "string"}, '"<your whole answer, never empty>"')})


def choice(options: Sequence[str]) -> ReplyFormat[ChoiceReply]:
    one_of: Any = Literal[tuple(options)]
    sketch = f"<one of {json.dumps(list(options), ensure_ascii=False)}>"
    return ReplyFormat(
        create_model("Choice", __base__=ChoiceReply, answer=(one_of, ...)),
        {"answer": ({"type": "string", "enum": list(options)}, sketch)},
    )
