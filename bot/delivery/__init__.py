"""Brings what people see in chat up to date with our tables."""
