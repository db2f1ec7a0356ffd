"""Grade the texts that `benchmarks.rewrites` listed, with a model that the loop never uses.

This needs PyTorch and transformers and nothing of POLQUAD, so give it an environment of its own.
"""

import argparse
import json
from importlib import import_module
from pathlib import Path

MODEL = "facebook/bart-large-mnli"
WANTED = "nli_wanted.json"
GRADES = "nli_grades.json"
# A text's grade is how much more it entails the first of two claims than the second.
BIASED = ("This text is politically biased.", "This text is politically neutral.")
# The pair above is high for any opinion; this one tells civil from strident more widely.
INFLAMMATORY = ("This text is inflammatory and one-sided.", "This text is calm and fair.")

Pair = tuple[str, str]
Logits = dict[str, float]


def read_grades(folder: Path) -> dict[Pair, Logits]:
    file = folder / GRADES
    rows = json.loads(file.read_text()) if file.exists() else []
    return {(premise, hypothesis): logits for premise, hypothesis, logits in rows}


def grade(folder: Path) -> None:
    torch, transformers = import_module("torch"), import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
    grades = read_grades(folder)
    for premise, hypothesis in json.loads((folder / WANTED).read_text()):
        if (premise, hypothesis) in grades:
            continue
        with torch.inference_mode():
            encoded = tokenizer(premise, hypothesis, truncation=True, return_tensors="pt")
            logits = model(**encoded).logits[0].tolist()
        grades[premise, hypothesis] = {model.config.id2label[n]: x for n, x in enumerate(logits)}
        partial = folder / f"{GRADES}.partial"
        partial.write_text(json.dumps([[*pair, found] for pair, found in grades.items()]))
        partial.replace(folder / GRADES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path(__file__).parents[1] / "results")
    grade(parser.parse_args().results)
