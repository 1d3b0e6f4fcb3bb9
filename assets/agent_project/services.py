"""What the agent uses from outside: a chat model and a search."""

import os
from pathlib import Path

from dotenv import load_dotenv
from fake_model import FakeModel
from langchain.chat_models import init_chat_model
from library import Library

HERE = Path(__file__).parent

load_dotenv(HERE / ".env", encoding="utf-8-sig")
name = os.environ.get("COURSE_MODEL", "").strip()
model = FakeModel() if name.lower() in ("", "fake") else init_chat_model(name, timeout=60)

# Put a real search here: a function from a query to documents, each with an `id` and a `text`.
search_library = Library(HERE / "library.toml").search
