"""Run by Alembic, on the connection that `alembic_config` was given."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import TypeDecorator

from storage.tables import Table


def plain_type(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Draft migrations in SQLAlchemy's own types, so that they never change with ours."""
    if kind != "type" or not isinstance(item, TypeDecorator):
        return False
    while isinstance(item, TypeDecorator):
        item = item.impl_instance
    return f"sa.{item!r}"


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    render_as_batch=True,
    render_item=plain_type,
)
context.run_migrations()
