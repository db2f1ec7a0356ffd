"""Connections, transactions and encryption."""
