"""The running bot under load."""
