"""`polquad init`."""


def init() -> None:
    """Ask for the tokens, the model and the threshold, and save them in .env."""
    from bot.first_run.interview import interview

    interview()
