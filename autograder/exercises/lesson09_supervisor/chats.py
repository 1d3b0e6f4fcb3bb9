"""A conversation that has a past."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage


def chat(question: str, earlier: int = 0) -> list[BaseMessage]:
    """The question, after this many others that have had their answers."""
    past = [
        (HumanMessage(f"Old question {n}?"), AIMessage(f"Old answer {n}.")) for n in range(1, earlier + 1)
    ]
    return [*(message for exchange in past for message in exchange), HumanMessage(question)]


def texts(messages: list[BaseMessage]) -> list[str]:
    return [str(message.text) for message in messages if message.text]
