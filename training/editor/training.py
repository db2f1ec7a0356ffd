"""Fits a low-rank change (LoRA) to the base, so that it writes an edit and then grades it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.helpers import disable_input_dtype_casting
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM

from adapters.models.editor.base import BART, END, GRADES, NO_POINT, START, Pieces
from training.descent import descend, learning_parameters
from training.editor.lessons import NOTHING, Lesson

_RANK = 16
_LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
# The lowest of the encoder's layers stay as they are, which saves a tenth of the time.
_UNCHANGED = r".*encoder\.layers\.[0-3]\..*"
_BATCH_PIECES = 900
# Most pieces of an edit are copied, and teach little. A grade is one piece.
_EMPHASIS_OF_GRADES = 3.0
# A number is kept in a byte, in steps of this share of its matrix's spread.
_STEP = 0.15
_PAD, _UNTAUGHT = 1, -100


@dataclass(frozen=True)
class Answer:
    ids: list[int]
    # What should follow each.
    targets: list[int]


@dataclass(frozen=True)
class Encoded:
    post: list[int]
    answers: list[Answer]

    @property
    def size(self) -> int:
        return len(self.post) + sum(len(each.ids) for each in self.answers)


def new_model() -> nn.Module:
    # On a processor, plain attention is the quicker to learn through.
    model = AutoModelForSeq2SeqLM.from_pretrained(
        BART.fetch(), dtype=torch.bfloat16, dropout=0.0, attn_implementation="eager"
    )
    config = LoraConfig(
        r=_RANK, lora_alpha=_RANK, target_modules=_LAYERS, exclude_modules=_UNCHANGED
    )
    inject_adapter_in_model(config, model)
    for parameter in learning_parameters(model).values():
        parameter.data = parameter.data.float()
    return model


def encoded(lessons: Sequence[Lesson]) -> Iterator[Encoded]:
    pieces = Pieces(BART.fetch())
    vocabulary = pieces.tokenizer.get_vocab()

    def ids(spelt: list[str]) -> list[int]:
        return [vocabulary[each] for each in spelt]

    def answer(text: str, grade: str | None, *, is_taught: bool) -> Answer:
        own = ids([START, NO_POINT, END] if text == NOTHING else pieces.of(text))
        targets = own[1:] if is_taught else [_UNTAUGHT] * len(own[1:])
        last = ids([GRADES[grade]]) if grade else [_UNTAUGHT]
        return Answer([*ids([END]), *own], [_UNTAUGHT, *targets, *last])

    for lesson in lessons:
        grades = dict(lesson.attempts)
        # Beside graded attempts, the teacher's edit is a fit one to compare them with.
        is_compared = grades and lesson.edit != NOTHING
        grade = grades.pop(lesson.edit, "f") if is_compared else None
        own = answer(lesson.edit, grade, is_taught=True)
        others = [answer(text, grade, is_taught=False) for text, grade in grades.items()]
        yield Encoded(ids(pieces.of(lesson.post)), [own, *others])


def train(model: nn.Module, lessons: Sequence[Lesson], checkpoint: Path, rate: float) -> None:
    batches = list(batches_of(list(encoded(lessons))))
    random.Random(0).shuffle(batches)
    descend(
        model,
        batches,
        partial(loss_of, model),
        checkpoint,
        learning_rate=rate,
        weight_decay=0.0,
        checkpoint_steps=50,
    )


def batches_of(items: list[Encoded]) -> Iterator[list[Encoded]]:
    """Like lengths go together, so that little is padding. Posts with no point are spread out."""

    def lengths(item: Encoded) -> tuple[int, ...]:
        longest = max(3 * len(item.post) // 4, *(len(each.ids) for each in item.answers))
        return len(item.answers), longest // 3, len(item.post)

    items.sort(key=lengths)
    totals = np.cumsum([it.size for it in items]) // _BATCH_PIECES
    for _, batch in groupby(zip(totals, items, strict=True), lambda pair: pair[0]):
        yield [item for _, item in batch]


def loss_of(model: nn.Module, batch: list[Encoded]) -> Tensor:
    """A post is read once for all of its answers."""
    posts = _padded([each.post for each in batch], _PAD)
    owners = [n for n, each in enumerate(batch) for _ in each.answers]
    answers = [answer for each in batch for answer in each.answers]
    ids = _padded([each.ids for each in answers], _PAD)
    targets = _padded([each.targets for each in answers], _UNTAUGHT)
    taught = targets != _UNTAUGHT
    with torch.autocast("cpu", torch.bfloat16), disable_input_dtype_casting(model):
        read = model.model.encoder(posts, attention_mask=posts != _PAD).last_hidden_state
        states = model.model.decoder(
            ids,
            encoder_hidden_states=read[owners],
            encoder_attention_mask=(posts != _PAD)[owners],
            use_cache=False,
        ).last_hidden_state
        logits = model.lm_head(states[taught])
    errors = cross_entropy(logits.float(), targets[taught], reduction="none")
    is_grade = ids[taught] == model.config.eos_token_id
    return errors @ torch.where(is_grade, _EMPHASIS_OF_GRADES, 1.0) / _BATCH_PIECES


def _padded(rows: Sequence[list[int]], filler: int) -> Tensor:
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=filler)


def save(model: nn.Module, file: Path) -> None:
    """Each matrix as whole steps, and the size of a step."""
    arrays = {}
    for name, matrix in learning_parameters(model).items():
        values = matrix.detach().numpy()
        step = max(_STEP * values.std(), np.abs(values).max() / 127, 1e-9)
        name = name.removesuffix(".default.weight")
        arrays[name] = (values / step).round().astype(np.int8)
        arrays[f"{name}.step"] = np.float32(step)
    np.savez_compressed(file, **arrays)
