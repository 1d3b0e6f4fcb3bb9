"""Looking at a graph: its outline, a run's trace, the boundary audit and the drawing."""
