"""Criteria and hints. The exercise `an-id` of the lesson `NN_name` is in `lessonNN_name/an_id.py`."""
