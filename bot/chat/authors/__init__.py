"""What members see and do: rewrites, suggestions, appeals and reports."""
