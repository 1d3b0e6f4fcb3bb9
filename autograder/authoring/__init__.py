"""From a lesson's source in solutions/ to its notebooks."""
