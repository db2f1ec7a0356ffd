"""Our reweighting beside the published gradient steps, on GPT-2, which Liu et al. used.

If both fail alike, the limit is the method's and not our code's. This needs PyTorch and
transformers beside POLQUAD.
"""

import argparse
import math
import tomllib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers

from adapters.models.encoder import SentenceEncoder
from adapters.models.steering.steerer import KL_LIMITS, WORD_LISTS, Steerer
from benchmarks.steering.endings import Ending, stories, table
from core.models import Steering

MODEL = "openai-community/gpt2"
_CANDIDATES, _MOST_TOKENS, _GRADIENT_STEPS = 10, 20, 15
_FIRST_STRENGTH = 0.6


class Gpt2:
    def __init__(self) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        self._model = transformers.AutoModel.from_pretrained(MODEL).eval().requires_grad_(False)
        self._embeddings = self._model.wte.weight
        self._steerer = Steerer(SentenceEncoder().embed)
        # The published method carries its λ from token to token.
        self._strengths = dict.fromkeys(KL_LIMITS, _FIRST_STRENGTH)

    def end(self, story: str, mode: Steering, seed: int, *, as_published: bool) -> Ending:
        """One seed gives every way the same luck, so that their difference is the steering's."""
        random, past, surprisal = np.random.default_rng(seed), None, 0.0
        written: list[bytes] = []
        unread = self._tokenizer.encode(f'{story} "')
        while len(written) < _MOST_TOKENS and not (written and {*written[-1]} & {*b'."\n'}):
            step = self._model(torch.tensor([unread]), past_key_values=past, use_cache=True)
            hidden, past = step.last_hidden_state[0, -1], step.past_key_values
            logs, tokens = (self._embeddings @ hidden).log_softmax(0).topk(_CANDIDATES)
            pieces = [self._tokenizer.decode(token).encode() for token in tokens]
            likelihoods = logs.softmax(0).double().numpy()
            if as_published:
                rewards = self._rewards(mode, written, pieces, tokens)
                likelihoods = self._calibrated(mode, hidden, tokens, rewards)
            elif mode is not Steering.OFF:
                likelihoods = self._steerer.steer(mode, written, pieces, likelihoods)
            pick = int(np.argmax(np.log(likelihoods + 1e-30) + random.gumbel(size=_CANDIDATES)))
            written.append(pieces[pick])
            unread, surprisal = [int(tokens[pick])], surprisal - float(logs[pick])
        return b"".join(written).decode(), math.exp(surprisal / len(written))

    def _rewards(
        self, mode: Steering, written: Sequence[bytes], pieces: Sequence[bytes], tokens: Any
    ) -> Any:
        """Mode 1 in GPT-2's own embeddings. Mode 2 by our classifier, for want of theirs."""
        if mode is Steering.CLASSIFIER:
            return torch.tensor([self._steerer.side_reward(written, each) for each in pieces])
        vectors = torch.nn.functional.normalize(self._embeddings[tokens])
        left, right = (1 - (vectors @ words.T).mean(1) for words in self._word_lists)
        return left + right - (left - right).abs()

    def _calibrated(self, mode: Steering, hidden: Any, tokens: Any, rewards: Any) -> Any:
        """Moves the last hidden state up λ times the reward less the KL, and then adapts λ."""
        rows = self._embeddings[tokens] - self._embeddings[tokens].mean(0)
        plain, moved = (rows @ hidden).log_softmax(0), hidden.clone().requires_grad_()
        step_size = _CANDIDATES / rows.square().sum()
        for _ in range(_GRADIENT_STEPS):
            logs = (rows @ moved).log_softmax(0)
            gain = logs.exp() @ (self._strengths[mode] * rewards - (logs - plain))
            moved = moved + step_size * torch.autograd.grad(gain, moved)[0]
        logs = (rows @ moved.detach()).log_softmax(0)
        divergence = float(logs.exp() @ (logs - plain))
        if divergence >= 2 * KL_LIMITS[mode]:
            self._strengths[mode] /= 2
        elif divergence <= KL_LIMITS[mode] / 2:
            self._strengths[mode] *= 2
        return logs.exp().double().numpy()

    @cached_property
    def _word_lists(self) -> list[Any]:
        lists = tomllib.loads(WORD_LISTS.read_text(encoding="utf-8"))

        def vector(word: str) -> Any:
            return self._embeddings[self._tokenizer.encode(f" {word}")].mean(0)

        sides = (torch.stack([*map(vector, lists[side].split())]) for side in ("left", "right"))
        return [torch.nn.functional.normalize(side) for side in sides]


def run(count: int) -> None:
    model, ways = Gpt2(), {"off": (Steering.OFF, False)}
    for mode in KL_LIMITS:
        ways |= {f"{mode}, ours": (mode, False), f"{mode}, as published": (mode, True)}
    endings = {
        way: [model.end(each, mode, n, as_published=how) for n, each in enumerate(stories(count))]
        for way, (mode, how) in ways.items()
    }
    print(*table(endings), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--endings", type=int, default=100, help="for each way")
    run(parser.parse_args().endings)
