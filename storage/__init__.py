"""Tables and repositories.

A repository is a module of plain functions that take a session first, so that a caller can put
several in one transaction. `Database.read` and `Database.write` run them off the event loop.
"""
