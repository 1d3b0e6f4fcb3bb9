"""A learner's folder: JupyterLab, progress and updates."""
