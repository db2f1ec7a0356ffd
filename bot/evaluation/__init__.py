"""The experiments and measurements behind `polquad eval`."""
