"""Reads plain words out of what members write."""
