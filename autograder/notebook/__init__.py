"""What a notebook calls: `check`, `hint`, `solution`, `starter` and the IPython extension."""
