"""The work behind `polquad erase`."""

from bot.chat.settings.wording import counted
from bot.cli.output import one_line, write
from bot.databases import open_database
from bot.settings import Settings
from core.errors import InputError
from storage import communities
from storage.columns import storable
from storage.erasure import erase_community, erase_member
from storage.scrubbing import scrub


async def erase(
    settings: Settings, name: str | None, member_id: str | None, *, confirmed: bool
) -> None:
    if member_id is not None and not member_id.strip():
        raise InputError("--member needs the member's id.")
    async with open_database(settings) as database:
        rows = await database.read(communities.known)
        known = {f"{row.platform}:{row.community_id}": row.community for row in rows}
        if name is None and member_id is None and not confirmed:
            write(*map(one_line, known or ["No community is stored."]))
            return
        if name not in known:
            raise InputError("Name a stored community. `polquad erase` alone lists them.")
        if not confirmed:
            scope = f"member {member_id}'s data in" if member_id else "everything stored for"
            raise InputError(f"This would erase {scope} {name}, for good. Add --yes to do it.")
        if member_id:
            erased = await database.write(erase_member, known[name], storable(member_id.strip()))
            outcome = f"Erased {counted(erased.texts, 'text')} of member {member_id} in {name}."
        else:
            await database.write(erase_community, known[name])
            outcome = f"Erased {name}."
        await scrub(database)
        write(one_line(outcome))
