"""A folder for each feature, with its routes, jobs, cards and words. None imports another."""
