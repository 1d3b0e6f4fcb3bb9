"""From a notebook as it was handed in to cells that can be run and marked."""
