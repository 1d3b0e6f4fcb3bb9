"""A lesson small enough to read, whose exercise has its criteria in a criteria.py."""

LESSON = """\
# %% [markdown]
# # Doubling
# Next comes [another lesson](02_other.ipynb).

# %% role="setup"
# %load_ext autograder
from autograder import check

# %% tags=["display-only"]
print("a demo")

# %% [markdown] task="double"
# Write `double`.

# %% answer="double"
def double(number):
    ### BEGIN SOLUTION
    #: twice = ...
    #:
    #: return twice
    return 2 * number
    ### END SOLUTION


# %% check="double"
check("double", double, points=4)

# %% [markdown] essay="why" points=3
# Because it is linear.
"""
