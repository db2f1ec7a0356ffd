"""Has a capable model check what the agents wrote against the article."""

from collections.abc import Iterable

from core.lens import prompts
from core.models import Chooser
from core.text.added_details import added_particulars
from core.usage import Meter

_SUPPORTED, _INVENTED = "supported", "invented"


async def supported(lines: Iterable[str], text: str, chooser: Chooser, meter: Meter) -> set[str]:
    """The lines that add nothing to the text."""
    unsure = [line for line in dict.fromkeys(lines) if not added_particulars(text, line)]
    template = prompts.template("support")
    asked = [template.fill(text=text, line=line, temperature=0) for line in unsure]
    picks = await chooser.choose(asked, (_SUPPORTED, _INVENTED), meter)
    return {line for line, pick in zip(unsure, picks, strict=True) if pick.option == _SUPPORTED}
