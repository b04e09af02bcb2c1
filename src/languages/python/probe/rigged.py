"""One run of one case of application code, with its stubs in place."""

import functools
import importlib
import json
import re

from . import clients
from .decode import class_named, decode
from .execute import Execution
from .patterns import ANY, FIELDS, Patterns, fields_of, find_secrets
from .runtime import RUNTIME, Halt
from .stubs import Script, Stub
from .values import KEYWORDS, encode

MOST_CALLS = 4
_DECISIVE = ("()", ".commit()")
_ABSENT = object()
_PARTS = ("patches", "overrides", "request")


class Rig:
    """What all cases share. It is made while the source loads."""

    def __init__(self, job):
        self.stubs, routes = job["application"]["stubs"], job["application"]["routes"]
        apps = clients.load_applications(job["application"]["apps"])
        self.clients = {int(at): clients.connect(route, apps, job["module"]) for at, route in routes.items()}
        self.secrets = find_secrets(job["importRoot"])


class RiggedExecution(Execution):
    def __init__(self, rig, *args):
        super().__init__(*args)
        self.rig, self.patterns = rig, Patterns(rig.secrets)
        self.scripts, self.undo, self.overrides, self.before = {}, [], {}, {}
        self.count = 0
        """Of the records met so far, outermost first. The printer numbers them in the same way."""

    def run(self, steps):
        if self.rig.stubs and _has_stray_step(steps):
            # The state that would link such calls lives in the service, which is stubbed.
            RUNTIME.obstruct("crash", "makes calls that have nothing to do with each other")
            return
        self.patterns.inputs = "" if self.brief else json.dumps(steps)
        try:
            super().run(steps)
        finally:
            for owner, name, original in reversed(self.undo):
                delattr(owner, name) if original is _ABSENT else setattr(owner, name, original)
        if self.brief or RUNTIME.obstacle:
            return
        self.steps[-1]["used"] = {number: sorted(set(script.used)) for number, script in self.scripts.items()}
        if not any(fact["about"] == "error" and fact.get("weak") for fact in self.facts):
            self._note_calls()
            self._note_edits()

    def _decode(self, value):
        tag, kind = value["t"], value.get("type") or ""
        if tag == "list" and not kind:
            return [self._decode(item) for item in value["items"]]
        if tag != "record":
            self.count += _records_in(value)
            return decode(value, self.results, self.recordings)
        number, self.count = self.count, self.count + 1
        if kind.startswith("stub#"):
            built = self._stub(number, self.rig.stubs[int(kind[5:])], value["fields"])
        elif kind == "bytes":
            return super()._decode(value)
        else:
            fields = {name: self._decode(field) for name, field in value["fields"]}
            built = class_named(kind)(**fields) if ":" in kind else fields
        if type(built) is Stub or fields_of(built) is not None:
            self.patterns.given[id(built)] = number, built
            self.before[number] = fields_of(built)
        return built

    def _stub(self, number, spec, fields):
        script = self.scripts[number] = Script(spec)
        for path, field in fields:
            if field["t"] != "callback":
                script.answers[path] = self._decode(field)
            elif field["does"] == "throws":
                script.fail(path)
            elif field["does"] == "returns":
                script.answers[path] = self._decode(field["value"])
        RUNTIME.canned += script.answers.values()
        return Stub(script)

    def _perform(self, step, receiver, args):
        parts = {arg.get("type"): built for arg, built in zip(step["args"], args)}
        for place, stub in parts.get("patches", {}).items():
            self._patch(place, stub)
        if "request" in parts:
            return self._request(self.rig.clients[step["op"]["target"]], parts["request"], parts.get("overrides", {}))
        skipped = int("patches" in parts)
        return super()._perform({**step, "args": step["args"][skipped:]}, receiver, args[skipped:])

    def _patch(self, place, stub):
        module, dotted = place.split(":")
        *way, name = dotted.split(".")
        owner = functools.reduce(getattr, way, importlib.import_module(module))
        self.undo.append((owner, name, vars(owner).get(name, _ABSENT)))
        wraps = stub._script.spec.get("wraps")
        if wraps:
            stub._script.wrapped = importlib.import_module(wraps[:-1]) if wraps[-1] == ":" else class_named(wraps)
        setattr(owner, name, stub)

    def _request(self, client, request, overrides):
        fuel = RUNTIME.fuel
        try:
            status, kind, content = client.send(request, overrides)
        except clients.Unsendable:
            RUNTIME.obstruct("crash", "no request can carry these values")
            raise Halt from None
        if fuel == RUNTIME.fuel:
            answer = f"the request is answered with status {status} before the handler runs"
            RUNTIME.obstruct("crash" if status in (400, 422) else "setup", answer)
        self.steps[-1]["place"] = client.place
        is_json = "json" in kind and content
        return {
            "status": status,
            **({"body": json.loads(content)} if is_json else {"text": content.decode("utf-8", "replace")}),
        }

    def _step(self, step, result, is_last):
        super()._step(step, result, is_last)
        if step["op"]["target"] in self.rig.clients:
            result.pop("offers", None)

    def _note_result(self, step, value, view, earlier, is_last):
        if step["op"]["target"] in self.rig.clients:
            seen = self.patterns.of({name: part for name, part in value.items() if part != ""}, as_json=True)
            seen["fields"] = [field for field in seen["fields"] if field[1] != ANY]
            return self._note(step, "result", [{"path": [], "value": seen}])
        is_plain = fields_of(value) is None and type(value) not in (dict, list, tuple, str, Stub)
        if is_plain or view or earlier is not None or step["op"]["how"] == "new":
            return super()._note_result(step, value, view, earlier, is_last)
        seen = self.patterns.of_object(value)
        is_canned = any(value is answer for script in self.scripts.values() for answer in script.answers.values())
        # To hand back a stub's answer says something only where the code decided to.
        is_weak = is_canned and not self.job["decides"][step["op"]["target"]]
        sightings = [{"path": [], "value": seen, "weak": is_weak or None}]
        if seen["t"] == "list" and ANY in seen["items"]:
            items = [{"path": [at], "value": self.patterns.of_object(item)} for at, item in enumerate(value[:2])]
            sightings = [{"path": ["length"], "value": encode(len(value))}, *items]
        return self._note(step, "result", [one for one in sightings if one["value"] != ANY])

    def _note_changes(self, step, subject, before, index):
        is_rigging = index >= 0 and (id(subject) in self.patterns.given or step["args"][index].get("type") in _PARTS)
        if not is_rigging:
            super()._note_changes(step, subject, before, index)

    def _note_error(self, step, error, view):
        is_canned = any(error is canned for script in self.scripts.values() for canned in script.errors.values())
        if is_canned:
            passed = {"t": "record", "fields": [], "type": "builtins:Exception"}
            self._note(step, "error", [{"path": [], "value": passed, "weak": True}])
        elif step["op"]["target"] in self.rig.clients or type(error).__name__ == "ValidationError":
            RUNTIME.obstruct("crash", f"{type(error).__name__}: {error}"[:200])
        elif isinstance(error, RuntimeError) and "Working outside of" in str(error):
            RUNTIME.obstruct("setup", str(error).splitlines()[0])
        else:
            super()._note_error(step, error, view)

    def _note_calls(self):
        """The value of each fact is the stub's number, the path, and the calls. No number is a recording callback's."""
        has_outcome = any(fact["about"] in ("result", "error") and not fact.get("weak") for fact in self.facts)
        for number, script in self.scripts.items():
            changes = script.spec["changes"]
            for at, path in enumerate(dict.fromkeys(changes + script.spec["forwards"])):
                calls = [self._call(*call) for call in script.calls.get(path, [])[: MOST_CALLS + 1]]
                if path in changes:
                    # That a refusal saves and sends nothing is worth a line. That each lesser step is left out is not.
                    is_telling = calls or (has_outcome and path in _DECISIVE and not script.spec.get("isHarmless"))
                else:
                    is_telling = any(map(_has_known_argument, calls))
                if len(calls) <= MOST_CALLS:
                    seen = {"t": "list", "items": [encode(number), encode(path), *calls]}
                    sighting = {"path": [], "value": seen, "weak": not is_telling}
                    self._note(self.steps[-1], "calls", [sighting], -1 - number * 100 - at)

    def _call(self, args, keywords):
        named = [[name, self.patterns.of_object(value)] for name, value in keywords.items()]
        items = [*map(self.patterns.of_object, args), {"t": "record", "type": KEYWORDS, "fields": named}]
        return {"t": "list", "items": items}

    def _note_edits(self):
        """Fields of the case's models that the code has changed. A negative index is such a model's number."""
        for number, built in self.patterns.given.values():
            before, after = self.before[number] or {}, fields_of(built) or {}
            edits = [[name, self.patterns.of(part)] for name, part in after.items() if part != before.get(name)]
            edits = [edit for edit in edits if edit[1] != ANY]
            seen = {"t": "record", "type": FIELDS, "fields": edits}
            self._note(self.steps[-1], "argument", [{"path": [], "value": seen}] if edits else [], -1 - number)


def _has_known_argument(call):
    *positional, keywords = call["items"]
    return any(one["t"] != "opaque" for one in [*positional, *(value for _, value in keywords["fields"])])


def _has_stray_step(steps):
    spelled = json.dumps([step["args"] for step in steps]) if len(steps) > 1 else ""
    needed = {step.get("on") for step in steps} | set(map(int, re.findall(r'"step": (\d+)', spelled)))
    return any("on" not in step and step["id"] not in needed for step in steps[:-1])


def _records_in(value):
    inner = [*value.get("items", []), *(part for entry in value.get("entries", []) for part in entry)]
    inner += [field for _, field in value.get("fields", [])] + ([value["value"]] if "value" in value else [])
    return (value["t"] == "record") + sum(map(_records_in, inner))
