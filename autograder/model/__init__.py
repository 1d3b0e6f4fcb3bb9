"""The fake chat model, the library it searches, and the choice between it and a real model."""

from autograder.model.choice import ModelSetupError, chat_model
from autograder.model.fake import FakeChatModel
from autograder.model.library import search_library, search_web
from autograder.model.refusals import InvalidHistoryError, check_history
from autograder.model.request import Call, Reply, Request, Script, ScriptError, ToolUse, call_tool
from autograder.model.search import Document
from autograder.model.takeover import StandIn, answering, forbid_real_models

__all__ = [
    "Call",
    "Document",
    "FakeChatModel",
    "InvalidHistoryError",
    "ModelSetupError",
    "Reply",
    "Request",
    "Script",
    "ScriptError",
    "StandIn",
    "ToolUse",
    "answering",
    "call_tool",
    "chat_model",
    "check_history",
    "forbid_real_models",
    "search_library",
    "search_web",
]
