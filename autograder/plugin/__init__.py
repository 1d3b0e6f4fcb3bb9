"""What a class's nbgrader config names, and what grading loads for this course."""
