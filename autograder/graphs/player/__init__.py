"""A traced run to step through in a browser, with no kernel and no network."""
