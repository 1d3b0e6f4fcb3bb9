"""`course similar`: pairs of students who share rare code or prose. It changes no score."""
