"""What a test can assert of a value in application code, where some parts are made anew in every run."""

import dataclasses
import datetime
import os
import re
import sys
import uuid

from .stubs import Stub
from .values import encode

FIELDS = "fields"
"""The `type` of a record whose fields are asserted one by one."""
ANY = {"t": "opaque", "type": "any"}
DEEPEST = 5
MOST_ITEMS = 30
SHORTEST_SECRET = 6
_SECRET = re.compile("secret|password|token|key|dsn|database_ur", re.IGNORECASE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NEAR_DAYS = {str(datetime.date.today() + datetime.timedelta(days=days)) for days in (-1, 0, 1)}


def find_secrets(import_root):
    """Values of the project's settings that must not be copied into a test."""
    found = dict(os.environ)
    for module in list(sys.modules.values()):
        is_own = str(getattr(module, "__file__", "")).startswith(import_root) and "site-packages" not in module.__file__
        for name, value in vars(module).items() if is_own else []:
            is_settings = any(kind.__name__ == "BaseSettings" for kind in type(value).__mro__)
            found.update(vars(value) if is_settings else {name: value} if name.isupper() else {})
    texts = [value for name, value in found.items() if _SECRET.search(name) and isinstance(value, str)]
    return [text for text in texts if len(text) >= SHORTEST_SECRET]


def fields_of(value):
    """The fields of a model or a dataclass, or None for anything else."""
    kind = type(value)
    if kind is Stub or not (
        hasattr(kind, "__fields__") or hasattr(kind, "__table__") or dataclasses.is_dataclass(kind)
    ):
        return None
    return {name: part for name, part in sorted(getattr(value, "__dict__", {}).items()) if not name.startswith("_")}


class Patterns:
    def __init__(self, secrets):
        self.secrets = secrets
        self.given = {}
        """The stubs and models that the case built, each with its number, by address."""
        self.inputs = ""
        """The case as text. An id that is not in it was made up during the run."""

    def of(self, value, depth=0, as_json=False):
        if id(value) in self.given:
            return {"t": "opaque", "type": f"#{self.given[id(value)][0]}"}
        if isinstance(value, (str, uuid.UUID, datetime.date)) and self._is_fleeting(str(value)):
            return ANY
        if type(value) not in (dict, list, tuple):
            return encode(value) or ANY
        if depth > DEEPEST or len(value) > MOST_ITEMS:
            return ANY
        if type(value) is not dict:
            items = [self.of(item, depth + 1, as_json) for item in value]
            return {"t": "list", "items": items, **({"type": "tuple"} if type(value) is tuple else {})}
        parts = [(key, self.of(item, depth + 1, as_json)) for key, item in value.items()]
        if as_json:
            return {"t": "record", "fields": parts}
        return {"t": "map", "entries": [[self.of(key), part] for key, part in parts]}

    def of_object(self, value):
        """As `of`, but a model that the code made is known by its fields."""
        fields = None if id(value) in self.given else fields_of(value)
        were_set = getattr(value, "__pydantic_fields_set__", fields) if fields else ()
        parts = [(name, part) for name, part in (fields or {}).items() if part is not None or name in were_set]
        known = [[name, seen] for name, seen in ((name, self.of(part)) for name, part in parts) if seen != ANY]
        return {"t": "record", "type": FIELDS, "fields": known} if known else self.of(value)

    def _is_fleeting(self, text):
        return (
            any(secret in text for secret in self.secrets)
            or ("Stub object at" in text)
            or any(found not in self.inputs for found in _UUID.findall(text))
            or not _NEAR_DAYS.isdisjoint(_DAY.findall(text))
        )
