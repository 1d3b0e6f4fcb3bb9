"""Noticing a pass that no answer earned: by what a test has to show for it, and by the student's source."""
