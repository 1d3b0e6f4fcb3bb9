"""Where a recording plugs into LangGraph. This is the only file that patches its internals.

Callbacks would be the public route, but they carry neither the graph object, nor the edges taken,
nor the state after the reducers, and they cost more than the steps that they watch.
"""

from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import AsyncCallbackManager, CallbackManager
from langgraph.errors import GraphInterrupt
from langgraph.pregel import Pregel, _retry, _runner
from langgraph.pregel._loop import PregelLoop

from autograder.graphs.chat_calls import listen
from autograder.graphs.interface import Graph
from autograder.graphs.patching import Patches
from autograder.graphs.place import Place
from autograder.graphs.recording import GraphRecorder, recorder_for
from autograder.graphs.watched import taken_whole

# The place travels in two ways: a fresh config loses the key, and a plain thread loses the variable.
HERE: ContextVar[Place | None] = ContextVar("trace_place", default=None)
_PLACE = "__trace_place"
_RECORDER = "__trace_recorder"


def _setting(config: Any, key: str) -> Any:
    return ((config or {}).get("configurable") or {}).get(key)


def _place(config: Any) -> Place | None:
    place: Place | None = HERE.get() or _setting(config, _PLACE)
    return place


def _with_recorder(config: Any, recorder: GraphRecorder) -> Any:
    config = config or {}
    return {**config, "configurable": {**(config.get("configurable") or {}), _RECORDER: recorder}}


def _stream(original: Any) -> Any:
    def stream(self: Graph, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        if (place := _place(config)) is None:
            yield from original(self, input, config, **options)
            return
        with recorder_for(self, input, place) as recorder:
            yield from original(self, taken_whole(input), _with_recorder(config, recorder), **options)

    return stream


def _astream(original: Any) -> Any:
    async def astream(self: Graph, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        if (place := _place(config)) is None:
            async for chunk in original(self, input, config, **options):
                yield chunk
            return
        with recorder_for(self, input, place) as recorder:
            async for chunk in original(
                self, taken_whole(input), _with_recorder(config, recorder), **options
            ):
                yield chunk

    return astream


def _invoke(original: Any) -> Any:
    def invoke(self: Graph, input: Any, config: Any = None, **options: Any) -> Any:
        result = original(self, input, config, **options)
        return place.watch(self, result) if (place := _place(config)) else result

    return invoke


def _ainvoke(original: Any) -> Any:
    async def ainvoke(self: Graph, input: Any, config: Any = None, **options: Any) -> Any:
        result = await original(self, input, config, **options)
        return place.watch(self, result) if (place := _place(config)) else result

    return ainvoke


def _tick(original: Any) -> Any:
    def tick(loop: PregelLoop) -> Any:
        if recorder := _setting(loop.config, _RECORDER):
            recorder.attach(loop)
        return original(loop)

    return tick


def _after_tick(original: Any) -> Any:
    def after_tick(loop: PregelLoop) -> Any:
        if (recorder := _setting(loop.config, _RECORDER)) is None:
            return original(loop)
        with recorder.merging():
            return original(loop)

    return after_tick


class _Task:
    """The recording of one task, shared by the sync and the async runner."""

    def __init__(self, recorder: GraphRecorder, task: Any, options: dict[str, Any]) -> None:
        self.recorder = recorder
        self.place, self.task = recorder.begin(task, _place(task.config))
        self.options = options | {"configurable": {**(options.get("configurable") or {}), _PLACE: self.place}}
        self.result: Any = None

    def __enter__(self) -> "_Task":
        self.token = HERE.set(self.place)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        HERE.reset(self.token)
        self.recorder.end(self.place, self.task, self.result, error)


def _run_task(original: Any) -> Any:
    def run_with_retry(task: Any, retry_policy: Any, **options: Any) -> Any:
        if (recorder := _setting(task.config, _RECORDER)) is None:
            return original(task, retry_policy, **options)
        with _Task(recorder, task, options) as recorded:
            recorded.result = original(recorded.task, retry_policy, **recorded.options)
        return recorded.result

    return run_with_retry


def _arun_task(original: Any) -> Any:
    async def arun_with_retry(task: Any, retry_policy: Any, **options: Any) -> Any:
        if (recorder := _setting(task.config, _RECORDER)) is None:
            return await original(task, retry_policy, **options)
        with _Task(recorder, task, options) as recorded:
            recorded.result = await original(recorded.task, retry_policy, **recorded.options)
        return recorded.result

    return arun_with_retry


def _should_retry(original: Any) -> Any:
    def should_retry_on(policy: Any, error: Exception) -> Any:
        if (retries := original(policy, error)) and (place := HERE.get()) and place.step:
            place.step.retries.append(error)
        return retries

    return should_retry_on


def _new_pause(original: Any) -> Any:
    def __init__(self: GraphInterrupt, interrupts: Any = ()) -> None:
        """Noted as it is raised, since the node itself may catch it."""
        original(self, interrupts)
        if (place := HERE.get()) and place.step:
            place.step.interrupts = tuple(getattr(pause, "value", pause) for pause in interrupts)

    return __init__


def _model_start(original: Any) -> Any:
    def on_chat_model_start(self: Any, serialized: Any, messages: Any, *more: Any, **details: Any) -> Any:
        managers = original(self, serialized, messages, *more, **details)
        listen(HERE.get(), managers, messages, details)
        return managers

    return on_chat_model_start


def _amodel_start(original: Any) -> Any:
    async def on_chat_model_start(
        self: Any, serialized: Any, messages: Any, *more: Any, **details: Any
    ) -> Any:
        managers = await original(self, serialized, messages, *more, **details)
        listen(HERE.get(), managers, messages, details)
        return managers

    return on_chat_model_start


HOOKS = Patches(
    (Pregel, "stream", _stream),
    (Pregel, "astream", _astream),
    (Pregel, "invoke", _invoke),
    (Pregel, "ainvoke", _ainvoke),
    (PregelLoop, "tick", _tick),
    (PregelLoop, "after_tick", _after_tick),
    (_runner, "run_with_retry", _run_task),
    (_runner, "arun_with_retry", _arun_task),
    (_retry, "_should_retry_on", _should_retry),
    (GraphInterrupt, "__init__", _new_pause),
    (CallbackManager, "on_chat_model_start", _model_start),
    (AsyncCallbackManager, "on_chat_model_start", _amodel_start),
)
