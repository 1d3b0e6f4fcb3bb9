"""From an LMS download, a folder or a notebook to submitted/."""
