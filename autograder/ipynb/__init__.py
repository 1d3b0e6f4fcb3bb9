"""A notebook's anatomy: cell roles, solution marks, answers with their tests, the call of `check`."""
