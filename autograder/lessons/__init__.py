"""From a lesson's source to its notebooks, a learner's folder and a class's handout."""
