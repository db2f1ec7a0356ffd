"""A model-written article, and what a scripted model says about it."""

import json

FACT = "The council voted to raise the bus fare."
CLAIM = "The rise will empty the buses."
INVENTED = "Mayor Quill resigned over the bus fare."
LOADED = "The council voted for a cruel, heartless rise in the bus fare."
FEAR = "Soon the roads will be a nightmare!"
SENTENCES = (LOADED, "Dr. Amin says the rise will empty the buses.", FEAR, "It starts in May.")
ARTICLE = " ".join(SENTENCES)
PROGRESSIVE = "Progressives would stress fares for poorer riders."
CONSERVATIVE = "Conservatives would stress fares for taxpayers."
SUMMARY = "The council raised the bus fare."
OMISSION = "Ridership figures."

_ANSWERS = {
    "what happened": f"{FACT} {INVENTED}",
    "which claim": CLAIM,
    "Progressive analyst": f"{PROGRESSIVE} Missing: riders' incomes.",
    "Conservative analyst": f"{CONSERVATIVE} Missing: the subsidy's size.",
    "both sides agree": SUMMARY,
    "leaves out": OMISSION,
}
_PICKS = {"cruel": "loaded"}


def long_article(parts):
    filler = (f"Route {n} of the town's buses keeps its timetable." for n in range(30 * parts - 5))
    return " ".join([ARTICLE, *filler]) + "\n\nThe very last line is a cruel and heartless lie."


def answer(request):
    """None for a request that is not one of the map's."""
    question = request.rpartition("\n")[2]
    return next((text for words, text in _ANSWERS.items() if words in question), None)


def pick(request, options):
    if "invented" in options:
        line = request.rpartition("\n")[2]
        return "invented" if "resigned" in line else "supported"
    if "speaker" in options:
        return "speaker"
    if "whataboutism" not in options:
        return options[0]
    text = json.loads(request.partition(": ")[2])
    return next((option for word, option in _PICKS.items() if word in text), "none")


def teach_lens(provider):
    rewrite = provider.rewrite

    def write(request):
        return answer(request.text) or (rewrite(request) if callable(rewrite) else rewrite)

    provider.rewrite = write
    provider.choice = lambda request: pick(request.text, request.options)
    return provider
