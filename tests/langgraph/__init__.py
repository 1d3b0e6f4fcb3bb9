"""What the lessons claim about LangGraph. A failure here names the lesson to rewrite."""
