import asyncio

from bot.app.checks import Checks, Verdict


async def test_the_wait_starts_again_with_each_result():
    checks = Checks("Discord 1", as_json=True)
    async with checks.guarded("Try again.", seconds=1):
        for channel in range(5):
            await asyncio.sleep(0.3)
            checks.passed(f"#{channel} can be read.")
    assert checks.tally == {Verdict.OK: 5}


async def test_silence_fails_the_check_and_later_results_still_count(capsys):
    checks = Checks("Discord 1", as_json=True)
    async with checks.guarded("Try again.", seconds=0.01):
        try:
            await asyncio.Event().wait()
        finally:
            checks.passed("The card was deleted.")
    checks.passed("The next one is sound.")
    assert checks.tally == {Verdict.OK: 2, Verdict.FAILED: 1}
    assert "There was no answer in 0.01 s." in capsys.readouterr().out
