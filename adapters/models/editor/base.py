"""The pretrained model that the editor is a change to, and the pieces that it reads and writes."""

import zlib
from pathlib import Path

from tokenizers import Tokenizer

from adapters.models.hub import Pinned

BART = Pinned(
    "facebook/bart-large-cnn",
    "37f520fa929c961707657b28798b30c003dd100b",
    {
        "config.json": "c6cb642aec929b65f514ee0ec7c04f9de19f705c143491577ecd8b7cc923c6ed",
        "tokenizer.json": "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
        "model.safetensors": "40041830399afb5348525ef8354b007ecec4286fdf3524f7e6b54377e17096cb",
    },
)
# The low-rank change that `training.editor` makes.
CHANGE = Path(__file__).with_name("change.npz")
EDITOR_VERSION = f"{zlib.crc32(CHANGE.read_bytes()):08x}"
START, END = "<s>", "</s>"
SPACE = "\u0120"
# The edit of a post that only insults. Any other opens with a space, which this piece lacks.
NO_POINT = "None"
# After the end of an edit comes one more piece: its grade, here under the teacher's letter.
GRADES = {"f": "fit", "s": "hate", "l": "less", "b": "wrong", "g": "broken"}
# Before a post, this piece asks for the lightest edit. Without it, sarcasm and shouting go too.
_LIGHT = "Copy"


class Pieces:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # A post that spells out a special piece is only text.
        self.tokenizer.encode_special_tokens = True

    def of(self, text: str) -> list[str]:
        """From `START` to `END`. With a space before it, the first word is spelt as any other."""
        return [START, *self.tokenizer.encode(f" {text}", add_special_tokens=False).tokens, END]

    def of_post(self, post: str, *, is_light: bool) -> list[str]:
        return [START, *[_LIGHT] * is_light, *self.of(post)[1:]]

    def text(self, pieces: list[str]) -> str:
        words = [each for each in pieces if each not in (START, END)]
        return str(self.tokenizer.decoder.decode(words)).strip()
