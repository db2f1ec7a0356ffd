"""The work behind `polquad init`."""
