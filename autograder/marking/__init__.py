"""One notebook to its marks: repair, run, score. Every way of grading uses it."""
