"""Fine-tunes a base encoder with its heads."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import torch
from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel

from adapters.models.calculator.heads import THEN, Heads
from training.calculator.bases import Plan
from training.calculator.rows import Row
from training.descent import descend

_EMPHASIS = {"contempt": 4.0, "sharp": 1.5, "abuse": 2.0, "threat": 3.0, "at_risk": 3.0}
_EMPHASIS |= {"doxxing": 3.0, "opinion": 0.7, "figure": 0.5, "side": 0.5}
_EMPHASIS_OF_MARKS = 3.0
# Few rows take a side, so the heads learn first who takes none. This asks which side it was.
_EMPHASIS_OF_SIDES = 2.5
_SIDES = [
    [Heads._fields.index(head) for head in side]
    for side in (("left", "libertarian"), ("right", "authoritarian"))
]
# Rows lie end to end in lanes, so that a batch mixes every length and needs no padding.
_LANE_TOKENS, _LANES = 112, 11
# The heads start from nothing, and some meet few rows.
_HASTE_OF_HEADS = 8.0
# As a byte-level vocabulary writes it.
_SPACE = "\u0120"


class Reader(nn.Module):  # type: ignore[misc]
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        base = plan.base.fetch()
        self.tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        if isinstance(self.tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
            self.tokenizer.pre_tokenizer.add_prefix_space = True
            self.tokenizer = _with_names_in_lower_case(self.tokenizer)
        self.encoder = AutoModel.from_pretrained(
            base,
            add_pooling_layer=False,
            num_hidden_layers=plan.layers,
            # This one would only cost time.
            attention_probs_dropout_prob=0.0,
            dtype=torch.float32,
        )
        # Words that fitting never sees keep their place beside those that it does.
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[: plan.frozen_layers].requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.heads = nn.Linear(2 * width, len(Heads._fields))
        self.marker = nn.Linear(width, 1)
        nn.init.zeros_(self.heads.weight)

    def forward(self, lanes: Sequence[Sequence["Encoded"]]) -> tuple[Tensor, Tensor]:
        """The logits of each row's heads, and of each of their tokens being a cause."""
        first = self.encoder.config.pad_token_id + 1
        ids = _padded([[id_ for row in lane for id_ in row.ids] for lane in lanes])
        places = _padded([[n for row in lane for n in range(len(row.ids))] for lane in lanes])
        owners = (places == 0).cumsum(1)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(
                input_ids=ids.clamp(min=0),
                position_ids=first + places.clamp(min=0),
                attention_mask=_within_rows(owners.where(ids >= 0, 0)),
            ).last_hidden_state
        tokens = states.float()[ids >= 0]
        rows = tokens.split([len(row.ids) for lane in lanes for row in lane])
        # The peak keeps one hostile phrase from being averaged away.
        pooled = torch.stack([torch.cat([row.mean(0), row.amax(0)]) for row in rows])
        return self.heads(pooled), self.marker(tokens).squeeze(-1)


def _with_names_in_lower_case(tokenizer: Tokenizer) -> Tokenizer:
    """Text is read in lower case, so "biden" takes the piece that the base knows as "Biden"."""
    layout = json.loads(tokenizer.to_str())
    model = layout["model"]
    pieces = model["vocab"]
    for piece in sorted(pieces, key=pieces.get):
        space, word = piece[0], piece[1:]
        is_word = space == _SPACE and word.isascii() and word.isalpha()
        if is_word and space + word.lower() not in pieces:
            pieces[space + word.lower()] = pieces.pop(piece)
    model["merges"] = [it for it in model["merges"] if {*it, "".join(it)} <= pieces.keys()]
    model["ignore_merges"] = True
    return Tokenizer.from_str(json.dumps(layout))


def _within_rows(owners: Tensor) -> Tensor:
    return (owners[:, :, None] == owners[:, None, :]).unsqueeze(1)


def _padded(lanes: Sequence[Sequence[int]]) -> Tensor:
    width = max(map(len, lanes))
    return torch.tensor([[*lane, *[-1] * (width - len(lane))] for lane in lanes])


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    # -1 where there is nothing to learn.
    targets: list[float]
    marks: list[float]


def encoded(model: Reader, rows: Sequence[Row]) -> Iterator[Encoded]:
    texts = [[*row.answers, *[THEN] * bool(row.answers), *row.words] for row in rows]
    encodings = model.tokenizer.encode_batch(texts, is_pretokenized=True)
    for row, text, encoding in zip(rows, texts, encodings, strict=True):
        own = [-1.0] * len(row.words) if row.marks is None else [*map(float, row.marks)]
        marks = [-1.0] * (len(text) - len(own)) + own
        yield Encoded(
            encoding.ids,
            [row.targets.get(head, -1.0) for head in Heads._fields],
            [-1.0 if word is None else marks[word] for word in encoding.word_ids],
        )


Batch = list[list[Encoded]]


def train(model: Reader, rows: Sequence[Row], checkpoint: Path, learning_rate: float) -> None:
    items = [each for each in encoded(model, rows) if len(each.ids) <= _LANE_TOKENS]
    random.Random(0).shuffle(items)
    print(f"{len(items):,} rows, in {sum(len(each.ids) for each in items):,} tokens.", flush=True)
    descend(
        model,
        list(_batches(items)),
        partial(_loss, model),
        checkpoint,
        learning_rate=learning_rate,
        weight_decay=0.01,
        checkpoint_steps=200,
        haste=dict.fromkeys(("heads", "marker"), _HASTE_OF_HEADS),
    )


def likelihoods(model: Reader, rows: Sequence[Row]) -> list[Heads]:
    items = list(encoded(model, rows))
    found: dict[int, Heads] = {}
    model.eval()
    with torch.no_grad():
        for batch in _batches(sorted(items, key=lambda item: len(item.ids))):
            each = zip(chain(*batch), model(batch)[0].sigmoid().tolist(), strict=True)
            found |= {id(item): Heads(*heads) for item, heads in each}
    return [found[id(item)] for item in items]


def _batches(items: Sequence[Encoded]) -> Iterator[Batch]:
    """Each row goes into the first open lane that has room for it."""
    lanes: Batch = []
    for item in items:
        room = _LANE_TOKENS - len(item.ids)
        if lane := next((it for it in lanes if sum(len(row.ids) for row in it) <= room), None):
            lane.append(item)
        else:
            lanes.append([item])
        if len(lanes) == 2 * _LANES:
            yield lanes[:_LANES]
            lanes = lanes[_LANES:]
    yield from filter(None, (lanes[:_LANES], lanes[_LANES:]))


def _loss(model: Reader, batch: Batch) -> Tensor:
    def errors(logits: Tensor, targets: Tensor) -> Tensor:
        each = binary_cross_entropy_with_logits(logits, targets.clamp(min=0), reduction="none")
        return each * (targets >= 0)

    rows = list(chain(*batch))
    heads, marks = model(batch)
    targets = torch.tensor([row.targets for row in rows])
    emphasis = torch.tensor([_EMPHASIS.get(head, 1.0) for head in Heads._fields])
    of_marks = errors(marks, torch.tensor([mark for row in rows for mark in row.marks]))
    one, other = _SIDES
    taken = targets[:, other].where(targets[:, one] != targets[:, other], -1)
    of_sides = errors(heads[:, other] - heads[:, one], taken).sum(1)
    of_rows = errors(heads, targets) @ emphasis + _EMPHASIS_OF_SIDES * of_sides
    return of_rows.mean() + _EMPHASIS_OF_MARKS * of_marks.mean()
