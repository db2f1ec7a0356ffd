"""The method, and the types and protocols that the other packages share."""
