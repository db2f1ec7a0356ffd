"""What members can know and do about their data."""
