"""From an outline to Mermaid, a picture or text."""
