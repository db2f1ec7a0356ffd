"""Makes a reader's vocabulary from its base's."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, pre_tokenizers

from training.calculator.rows import Words
from training.export import scales_of

# Text is read in lower case and without punctuation, and scripts that nothing was fitted on go to
# the language model, so most of a base's pieces are never used.
_KEPT_PIECES = 48_000
_USABLE_PIECE = regex.compile(r"\u2581?[\p{Latin}\p{Cyrillic}\p{N}()]*")
_VECTOR_STEP = 0.37
# As a byte-level vocabulary writes it.
_SPACE = "\u0120"


def write_vocabulary(base: Path, texts: Sequence[Words], stem: Path) -> None:
    """`texts` are those to fit on: every piece of theirs stays."""
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        tokenizer.pre_tokenizer.add_prefix_space = True
        tokenizer = _with_names_in_lower_case(tokenizer)
    layout = json.loads(tokenizer.to_str())
    numbers = load_file(base / "model.safetensors")
    [vectors] = (it.float() for name, it in numbers.items() if "word_embeddings" in name)
    encodings = tokenizer.encode_batch(texts, is_pretokenized=True)
    # The special tokens come first, and keep their ids.
    seen = {id_ for each in encodings for id_ in each.ids} | {0, 1, 2, 3}
    if layout["model"]["type"] == "Unigram":
        kept = _kept_pieces(layout["model"]["vocab"], seen)
        layout["model"]["vocab"] = [layout["model"]["vocab"][id_] for id_ in kept]
        vectors = vectors[kept]
    else:
        # Merges name their pieces, so an unusable one is only emptied.
        pieces = ((id_, tokenizer.decode([id_])) for id_ in range(len(vectors)))
        vectors[[id_ for id_, piece in pieces if piece != piece.lower() and id_ not in seen]] = 0
    # A post that spells out a special token is only text.
    layout["added_tokens"] = []
    packed = gzip.compress(json.dumps(layout).encode(), mtime=0)
    Path(f"{stem}.tokenizer.json.gz").write_bytes(packed)
    scales = scales_of(vectors, _VECTOR_STEP)
    np.save(f"{stem}.steps.npy", (vectors / scales).round().to(torch.int8).numpy())
    np.save(f"{stem}.scales.npy", scales.numpy())


def _kept_pieces(pieces: list[tuple[str, float]], seen: set[int]) -> list[int]:
    usable = (
        id_
        for id_, (piece, _) in enumerate(pieces)
        if id_ not in seen and piece == piece.lower() and _USABLE_PIECE.fullmatch(piece)
    )
    # Single characters first, so that any word can be spelt; then the commonest.
    ranked = sorted(usable, key=lambda id_: (len(pieces[id_][0]) > 1, -pieces[id_][1]))
    return sorted(seen.union(ranked[: _KEPT_PIECES - len(seen)]))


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
