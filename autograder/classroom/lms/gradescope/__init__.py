"""The autograder zip for Gradescope, and the program in it."""
