"""Who handed in what, and when: the facts as they were given, and what follows from them."""
