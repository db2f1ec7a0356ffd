"""The experiments and measurements behind `polquad eval` and `polquad audit`."""
