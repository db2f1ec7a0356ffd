"""An explanation in words. Every one of them is ours, and about the wording, never its author."""

from core.explanation import Bias, Device, Explanation, Kind

_VERDICTS = {
    (Kind.FACT, Bias.LOW): "Plain fact, low bias",
    (Kind.FACT, Bias.HIGH): "Stated as fact, high bias",
    (Kind.OPINION, Bias.LOW): "Opinion, low bias",
    (Kind.OPINION, Bias.HIGH): "Opinion, high bias",
}
_LOW_BIAS = {
    Kind.FACT: "It reports something in plain words. Whether it is true was not checked.",
    Kind.OPINION: "It gives a view without loaded wording.",
}
_DEVICES = {
    Device.INSULT: "calls people names",
    Device.LABEL: "uses a loaded label where a plain term would do",
    Device.ALARM: "raises alarm",
    Device.BLAME: "accuses in charged terms",
    Device.MOCKERY: "mocks what it describes",
    Device.PRAISE: "praises instead of describing",
    Device.EXAGGERATION: "overstates its case",
    Device.INSINUATION: "implies what it does not show",
}
_MOST_DEVICES = 3
_NO_DEVICE = "The wording passes judgement on what it describes."
_NO_PHRASE = "The framing reads as one-sided, but no phrase could be singled out."


def verdict(explanation: Explanation) -> str:
    return _VERDICTS[explanation.kind, explanation.bias]


def reason(explanation: Explanation) -> str:
    if explanation.bias is Bias.LOW:
        return _LOW_BIAS[explanation.kind]
    if not explanation.devices:
        return _NO_DEVICE if explanation.phrases else _NO_PHRASE
    *others, last = (_DEVICES[device] for device in explanation.devices[:_MOST_DEVICES])
    return f"The wording {', '.join(others)}, and {last}." if others else f"The wording {last}."


def line(explanation: Explanation) -> str:
    return f"{verdict(explanation)}. {reason(explanation)}"


def record(explanation: Explanation, post: str) -> dict[str, object]:
    """The form that JSON output and a member's download share."""
    return {
        "kind": explanation.kind,
        "bias": explanation.bias,
        "phrases": explanation.wordings(post),
        "reason": reason(explanation),
    }
