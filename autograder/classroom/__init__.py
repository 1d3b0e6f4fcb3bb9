"""Grading a class: intake, repair, the gradebook, feedback and the files that an instructor takes away."""
