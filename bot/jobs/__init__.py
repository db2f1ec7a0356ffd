"""Durable scheduling of the stages. Only `bot.jobs.queues` knows that DBOS does it."""
