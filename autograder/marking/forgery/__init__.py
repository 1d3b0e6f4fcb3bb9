"""Noticing, from outside a student's process, a pass that no answer earned: by controls, and by the source."""
