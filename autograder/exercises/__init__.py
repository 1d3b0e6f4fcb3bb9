"""Criteria and hints. The lesson `NN_name` has the module, or the package, `name`."""
