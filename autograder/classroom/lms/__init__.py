"""An instructor's own Canvas or Moodle sheet: the roster in it, and the grades put into it."""
