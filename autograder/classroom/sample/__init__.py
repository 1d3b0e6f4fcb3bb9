"""A made-up class to try the commands on."""
