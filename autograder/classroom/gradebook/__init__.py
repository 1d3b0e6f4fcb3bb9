"""Reading and writing nbgrader's gradebook. Nothing else touches the database."""
