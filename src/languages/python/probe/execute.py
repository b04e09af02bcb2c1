"""One run of one case."""

import contextlib
import dis
import functools
import inspect
import itertools
import re
from collections.abc import Iterator

from . import protocols
from .decode import CALLBACK_ERROR, as_definition, decode
from .describe import describe
from .protocols import SYNTAX
from .runtime import RUNTIME, Halt
from .surroundings import PATIENCE_S, load_asyncio
from .values import KEYWORDS, encode, importable_name

MOST_ITEMS = 30
FIRST_ITEMS = 4
_SLIPS = (
    TypeError,
    AttributeError,
    LookupError,
    ZeroDivisionError,
    NameError,
    RecursionError,
    AssertionError,
    MemoryError,
)
# An error in one of our callbacks, in copying one, or from entering a context twice is not the source's.
_OURS = (decode.__code__.co_filename, contextlib.__file__)
_COPIES = re.compile(r"pickle|deepcopy")
_SCALARS = (type(None), bool, int, float, str, bytes)


class _Unobserved:
    """Looking at an object may run its code. A test that does not look must not be credited with those points."""

    def __enter__(self):
        self.saved = RUNTIME.hits, RUNTIME.wants_hints
        RUNTIME.hits, RUNTIME.wants_hints = {}, False

    def __exit__(self, *_):
        RUNTIME.hits, RUNTIME.wants_hints = self.saved


async def _gathered(sequence):
    items = []
    async for item in sequence:
        items.append(item)
        if len(items) > MOST_ITEMS:
            RUNTIME.obstruct("waits", "yields without end")
            break
    return items


async def _in_time(awaitable):
    asyncio = load_asyncio()
    task = asyncio.ensure_future(awaitable)
    if not (await asyncio.wait([task], timeout=PATIENCE_S * 3))[0]:
        RUNTIME.obstruct("waits", "returns a coroutine that does not finish", slow=True)
        raise Halt
    return task.result()


class Execution:
    def __init__(self, modules, operations, job, brief):
        self.modules, self.operations, self.job, self.brief = modules, operations, job, brief
        self.passed = set()
        """Results that were given to a call. To get one back says something; to get the same thing twice does not."""
        self.origins, self.called = {}, set()
        self.results, self.recordings, self.steps, self.facts = {}, [], [], []

    def run(self, steps):
        for step in steps:
            self.steps.append({"id": step["id"]})
            try:
                self._step(step, self.steps[-1], step is steps[-1])
            except Halt:
                break
            if self.steps[-1].get("raised") or RUNTIME.obstacle:
                break
        for index, calls in enumerate([] if self.brief else self.recordings):
            value = None if any(keywords for _, keywords in calls) else encode([list(args) for args, _ in calls])
            self._note(
                self.steps[-1], "calls", [{"path": [], "value": value, "weak": not calls}] if value else [], index
            )

    def _decode(self, value):
        return decode(value, self.results, self.recordings)

    def _step(self, step, result, is_last):
        try:
            args = [self._decode(arg) for arg in step["args"]]
        except Exception as error:
            RUNTIME.obstruct("waits", f"needs an argument that could not be built ({type(error).__name__})")
            return
        self.passed.update(arg["step"] for arg in step["args"] if arg["t"] == "ref")
        receiver = self.results.get(step.get("on"))
        self.origins[step["id"]] = self.origins.get(step.get("on"), step["op"]["target"])
        subjects = before = []
        if is_last and not self.brief:
            subjects = [None if isinstance(subject, _SCALARS) else subject for subject in (receiver, *args)]
            with _Unobserved():
                before = [subject is not None and describe(subject, passive=True) for subject in subjects]
        view = None
        try:
            value = self._perform(step, receiver, args)
            if inspect.iscoroutine(value) or inspect.isasyncgen(value):
                result["awaited"] = "result" if inspect.iscoroutine(value) else "items"
                value = load_asyncio().run(_in_time(value if inspect.iscoroutine(value) else _gathered(value)))
            elif is_last and isinstance(value, Iterator) and step["op"]["how"] != "new":
                view = "items"
                value = list(itertools.islice(value, MOST_ITEMS + 1))
                view, value = ("first-items", value[:FIRST_ITEMS]) if len(value) > MOST_ITEMS else (view, value)
        except (Exception, SystemExit) as error:
            result["raised"] = True
            self._note_error(step, error, view)
            return
        self.results[step["id"]] = value
        if self.brief or RUNTIME.obstacle:
            return
        same = (i for i, known in self.results.items() if known is value and i != step["id"])
        earlier = None if isinstance(value, _SCALARS) else next(same, None)
        if earlier is None and not isinstance(value, _SCALARS):
            result.update(type=type(value).__name__, offers=self.operations.offers(value, self.origins[step["id"]]))
        if step["op"]["target"] - 1 in self.job["standIns"].values() and step["on"] not in self.called:
            # What hangs on a wrapper, such as its counts, says little before the wrapper has been called.
            return
        self.called.update([] if step["op"]["path"] else [step.get("on")])
        with _Unobserved():
            self._note_result(step, value, view, earlier, is_last)
            for index, subject in enumerate(subjects):
                if subject is not None and (index == 0 or step["args"][index - 1].get("type") != KEYWORDS):
                    self._note_changes(step, subject, before[index], index - 1)

    def _perform(self, step, receiver, args):
        op = step["op"]
        keywords = {}
        for at in [at for at, arg in enumerate(step["args"]) if arg.get("type") == KEYWORDS]:
            keywords, args = args[at], args[:at] + args[at + 1 :]
        owner = receiver if "on" in step else self.modules[op.get("module", 0)]
        if op["how"] == "set":
            return setattr(owner, op["path"][0], args[0])
        if "on" in step and op["path"] and op["path"][0] in SYNTAX:
            return protocols.perform(op["path"][0], [owner, *args])
        if op["target"] in self.job["decorators"] and args:
            as_definition(args[0], step["args"][0])
        member = functools.reduce(getattr, op["path"], owner)
        return member if op["how"] == "get" else member(*args, **keywords)

    def _note(self, step, about, sightings, index=None):
        self.facts += [{"step": step["id"], "about": about, "index": index, **sighting} for sighting in sightings]

    def _note_result(self, step, value, view, earlier, is_last):
        op = step["op"]
        if earlier is not None:
            self._note(
                step,
                "result",
                [{"path": [], "value": {"t": "ref", "step": earlier}, "weak": earlier not in self.passed}],
            )
        elif view:
            self._note(step, "result", [{"path": [], "view": view, "value": encode(value)}] if encode(value) else [])
        elif value is None:
            is_statement = op["how"] == "set" or protocols.is_statement("".join(op["path"][-1:]))
            self._note(
                step, "result", describe(None) if self.job["returnsValue"][op["target"]] and not is_statement else []
            )
        elif op["how"] == "new":
            # Comparing an object with another made the same way would say nothing.
            self._note(step, "result", describe(value) if is_last and not encode(value) else [])
        elif is_last or encode(value):
            self._note(step, "result", describe(value))

    def _note_changes(self, step, subject, before, index):
        passive = describe(subject, passive=True)
        if index >= 0:
            self._note(step, "argument", [seen for seen in passive if seen not in before], index)
        elif passive != before or self._is_command(step, subject):
            # Private state shows only through the object's text and properties, which were not read beforehand.
            self._note(step, "receiver", [seen for seen in describe(subject) if seen not in before])

    def _is_command(self, step, receiver):
        value = self.results[step["id"]]
        return value is receiver or (value is None and not self.job["returnsValue"][step["op"]["target"]])

    def _note_error(self, step, error, view):
        trace = error.__traceback__
        while trace.tb_next:
            trace = trace.tb_next
        code = trace.tb_frame.f_code
        is_raise = (
            dis.opname[code.co_code[trace.tb_lasti]] in ("RAISE_VARARGS", "RERAISE")
            and type(error) is not AssertionError
        )
        is_own = is_raise and (code.co_filename.startswith(self.job["importRoot"]) or str(error) == CALLBACK_ERROR)
        name = "".join(step["op"]["path"][-1:])
        # These are how Python's protocols say no.
        is_protocol = name in SYNTAX and (
            code.co_filename == protocols.FILE or (isinstance(error, LookupError) and name.endswith("item__"))
        )
        is_own = is_own or (is_raise and code.co_filename == protocols.FILE)
        if not is_own and (code.co_filename in _OURS or _COPIES.search(SYNTAX.get(name, ""))):
            RUNTIME.obstruct("waits", "needs an argument of a kind that could not be built")
            return
        if isinstance(error, _SLIPS) and not is_own and not is_protocol:
            # A library's own kind of error, such as an ORM's for a row with no owner, speaks of how it was set up.
            is_refusal = is_raise and type(error).__module__ != "builtins"
            RUNTIME.obstruct("setup" if is_refusal else "crash", f"{type(error).__name__}: {error}"[:200])
            return
        kind = next(filter(None, map(importable_name, type(error).__mro__)))
        fields = [["name", encode(kind.split(":")[1])]]
        # The interpreter words its own messages differently from one version to the next.
        if is_own and 0 < len(str(error)) <= 300 and " at 0x" not in str(error):
            fields.append(["message", encode(str(error))])
        self._note(
            step, "error", [{"path": [], "view": view, "value": {"t": "record", "fields": fields, "type": kind}}]
        )
