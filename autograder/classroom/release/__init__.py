"""From a class's source/ to the handout."""
