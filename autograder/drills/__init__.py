"""Generated problems, for practice and exams. What a program does is always found by running it."""
