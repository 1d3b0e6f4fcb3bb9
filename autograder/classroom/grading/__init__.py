"""`course grade`: the steps from a download to the grades."""
