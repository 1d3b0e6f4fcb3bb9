"""Final grades: the scheme in the config, and the totals that follow from it."""
