"""Durable scheduling of the stages. Only `bot.jobs.engine` knows that DBOS does it."""
