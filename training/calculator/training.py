"""Fine-tunes a base encoder and its heads, from the last checkpoint if there is one."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel

from adapters.models.calculator.reading import HEADS, HOSTILE_HEADS
from adapters.models.calculator.spelling import respell
from training.calculator.labels import Row
from training.descent import descend

_TARGETS = (*HEADS, "hostile")
_EMPHASIS = {"hostile": 2.0, "threat": 1.5, "opinion": 0.5, "rude": 0.5, "authoritarian": 1.5}
_MAX_TOKENS = 96
_BATCH_ROWS = 32
# Rows are sorted by length within this many, so that a batch needs little padding.
_SORTED_ROWS = 16 * _BATCH_ROWS


class Calculator(nn.Module):  # type: ignore[misc]
    def __init__(self, base: Path) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            base,
            add_pooling_layer=False,
            attn_implementation="eager",
            # Most rows are seen once, so dropout would only cost time.
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
            dtype=torch.float32,
        )
        # Words that fitting never sees keep their place beside those that it does.
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.heads = nn.Linear(2 * self.encoder.config.hidden_size, len(HEADS))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        kept = mask.unsqueeze(-1)
        mean = (states * kept).sum(1) / kept.sum(1)
        # The peak keeps one hostile phrase from being averaged away.
        peak = (states - 1e4 * (1 - kept)).amax(1)
        return self.heads(torch.cat([mean, peak], -1))


def train(model: Calculator, tokenizer: Tokenizer, rows: Sequence[Row], checkpoint: Path) -> None:
    descend(
        model,
        _batches(tokenizer, rows),
        partial(_loss, model),
        checkpoint,
        learning_rate=1.5e-4,
        weight_decay=0.01,
        checkpoint_steps=100,
    )


Batch = list[tuple[list[int], Row]]


def _batches(tokenizer: Tokenizer, rows: Sequence[Row]) -> list[Batch]:
    chance = random.Random(0)
    encodings = tokenizer.encode_batch([respell(row.text) for row in rows])
    encoded = [
        (each.ids, row)
        for each, row in zip(encodings, rows, strict=True)
        if len(each.ids) <= _MAX_TOKENS
    ]
    chance.shuffle(encoded)
    batches = []
    for start in range(0, len(encoded), _SORTED_ROWS):
        alike = sorted(encoded[start : start + _SORTED_ROWS], key=lambda each: len(each[0]))
        batches += [alike[at : at + _BATCH_ROWS] for at in range(0, len(alike), _BATCH_ROWS)]
    chance.shuffle(batches)
    return batches


def _loss(model: Calculator, batch: Batch) -> Tensor:
    tokens = [torch.tensor(each) for each, _ in batch]
    ids = nn.utils.rnn.pad_sequence(tokens, True, model.encoder.config.pad_token_id)
    mask = nn.utils.rnn.pad_sequence([torch.ones(len(each)) for each in tokens], True)
    logits = model(ids, mask)
    hostile = logits[:, [HEADS.index(head) for head in HOSTILE_HEADS]].logsumexp(1, keepdim=True)
    targets = [[float(row.targets.get(head, 0)) for head in _TARGETS] for _, row in batch]
    weights = [
        [_EMPHASIS.get(head, 1.0) * (head in row.targets) for head in _TARGETS] for _, row in batch
    ]
    return len(_TARGETS) * binary_cross_entropy_with_logits(
        torch.cat([logits, hostile], 1), torch.tensor(targets), torch.tensor(weights)
    )
