"""Running repaired work, and turning what it did into marks."""
