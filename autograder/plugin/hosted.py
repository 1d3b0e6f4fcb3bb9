"""In grading, building a hosted model works with no key, and even without its provider's package."""

import os
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock

from autograder.model import FakeChatModel, forbid_real_models, search_web
from autograder.runner.stubs import PLACEHOLDER

PROVIDERS = (
    "anthropic aws azure_ai cerebras cohere community deepseek fireworks google_genai google_vertexai groq "
    "huggingface ibm litellm mistralai nvidia_ai_endpoints ollama openrouter perplexity tavily together xai"
)
KEYS = (
    "ANTHROPIC AZURE_OPENAI CEREBRAS COHERE DEEPSEEK FIREWORKS GEMINI GOOGLE GROQ LANGCHAIN LANGSMITH "
    "MISTRAL NVIDIA OPENROUTER PERPLEXITY TAVILY TOGETHER XAI"
)


class HostedModel(FakeChatModel):
    """Takes any provider's arguments, and answers as the course's model does."""

    def __init__(self, *_: Any, **__: Any) -> None:
        super().__init__()


class _AbsentProviders(MetaPathFinder, Loader):
    """Comes last among the finders, so a package that is installed is never hidden."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, inside = name.partition(".")
        if inside:
            absent = getattr(sys.modules.get(package), "__loader__", None) is self
        else:
            absent = package.startswith("langchain_") and package.partition("_")[2] in PROVIDERS.split()
        return ModuleSpec(name, self, is_package=True) if absent else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _stand_in


def _stand_in(name: str) -> Any:
    if not name[:1].isupper():
        raise AttributeError(name)
    if name.startswith(("Chat", "AzureChat")) or name.endswith("ChatModel"):
        return HostedModel
    if name.startswith(("TavilySearch", "DuckDuckGoSearch")):
        return lambda *_, **__: search_web
    return MagicMock(name=name)  # a setting, such as HarmCategory, that is only passed to a model


def imitate_providers() -> None:
    forbid_real_models()
    os.environ.update({f"{provider}_API_KEY": PLACEHOLDER for provider in KEYS.split()})
    os.environ.update(HF_TOKEN=PLACEHOLDER, HUGGINGFACEHUB_API_TOKEN=PLACEHOLDER)
    sys.meta_path.append(_AbsentProviders())
