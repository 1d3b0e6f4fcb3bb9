"""A chat model that needs no key. It approves of everything, and answers by quoting its sources."""

import re

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda
from langchain_core.utils.function_calling import convert_to_json_schema


def quote_sources(prompt):
    """The first sentence of each document in the prompt, with its id."""
    sources = dict(re.findall(r"\[([a-z]+-\d+)\]\W*(.+?\.)(?!\d)", prompt))
    return "\n".join(["(fake model)", *(f"[{id}] {sentence}" for id, sentence in sources.items())])


class FakeModel(BaseChatModel):
    @property
    def _llm_type(self):
        return "fake"

    def _generate(self, messages, *args, **options):
        reply = quote_sources("\n".join(message.text for message in messages))
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply))])

    def with_structured_output(self, schema, *, include_raw=False, **options):
        def fill_in(messages):
            prompt = self._convert_input(messages).to_string()
            question = re.search(r"[^:\n]+\?", prompt)
            by_type = {
                "boolean": True,
                "number": 0.9,
                "integer": 1,
                "array": [question[0].strip() if question else prompt],
            }
            fields = convert_to_json_schema(schema)["properties"]
            values = {
                name: by_type.get(field.get("type"), quote_sources(prompt)) for name, field in fields.items()
            }
            parsed = schema(**values) if isinstance(schema, type) else values
            return {"raw": AIMessage(""), "parsed": parsed, "parsing_error": None} if include_raw else parsed

        return RunnableLambda(fill_in)
