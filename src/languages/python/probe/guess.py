"""What the uses of an unannotated value say about it."""

import re

from .shapes import ANYTHING, BOOL, BUILT_IN, FLOAT, INT, KEY, NONE, NUMBER, list_of, record, text, union

SURE, LIKELY, POSSIBLE = 4, 1, 0.3

_BY_NAME = [
    (r"^(fn|func|function|callback|predicate|timer|on_\w+)$|_(fn|func|callback)$", "callback"),
    (r"^(is|has|should|allow|use|include|skip)_", "bool"),
    (r"^(items|values|rows|numbers|seq|sequence|iterable|lst|arr|nums)$|_list$", "list"),
    (r"^[nixy]$|(count|size|index|length|limit|width|height|amount|price|total|offset|age|quantity|ttl)$", "number"),
    (r"^s$|(str|string|text|name|key|path|url|message|prefix|suffix|label|title|word|format|code|email|line)$", "str"),
]
_SIZE_NAME = re.compile(r"(digits|precision|places|decimals|indent|padding)$")
USUAL_SIZE = 100
_KIND_OF_LITERAL = {"int": "number", "float": "number", "str": "str", "bool": "bool", "list": "list", "map": "dict"}


class Guess:
    def __init__(self, name="", depth=0):
        self.name = name
        self.depth = depth
        self.votes = {}
        self.named = []
        self.ambient = []
        """Classes that its module works with, to try where its uses fit several."""
        self.constants = []
        self.attributes = {}
        self.keys = {}
        self.item = self.result = None
        self.guarded = self.is_type_checked = self.nullable = self.optional = self.special = False
        self.is_size = bool(_SIZE_NAME.search(name))
        """The work grows with it, as with a count of digits or an exponent."""
        self.largest = 0

    def limit(self):
        return max(USUAL_SIZE, 2 * self.largest) if self.is_size else None

    def vote(self, kind, weight):
        self.votes[kind] = max(weight, self.votes.get(kind, 0))

    def resembles(self, value, weight):
        if value["t"] == "null":
            self.nullable = True
        elif value["t"] in _KIND_OF_LITERAL:
            self.vote(_KIND_OF_LITERAL[value["t"]], weight)
            if value["t"] == "int":
                self.largest = max(self.largest, abs(int(value["v"])))
            if value["t"] == "str":
                self.constants.append(value)

    def inner(self, slot):
        setattr(
            self, slot, getattr(self, slot) or Guess(self.name.rstrip("s") if slot == "item" else "", self.depth + 1)
        )
        return getattr(self, slot)

    def part(self, table, name):
        return table.setdefault(name, Guess(name, self.depth + 1))

    def shape(self):
        votes = dict(self.votes)
        by_name = next((kind for pattern, kind in _BY_NAME if re.search(pattern, self.name)), None)
        if by_name:
            votes[by_name] = votes.get(by_name, 0) + LIKELY / 2
        options = [(shape, SURE) for shape in self.named]
        if self.keys:
            votes.pop("dict", None)
            options.append((self._record(self.keys, None), SURE))
        if self.attributes and not self.named and not votes.keys() & {"date", "datetime", "timedelta"}:
            options.append((self._record(self.attributes, "types:SimpleNamespace"), SURE))
        strongest = max([weight for _, weight in options] + list(votes.values()), default=0)
        options += [(self._shape_of(kind), weight) for kind, weight in votes.items() if weight >= strongest / 2]
        total = sum(weight for _, weight in options) or 1
        if strongest < LIKELY:
            options.append((ANYTHING, total / 2))
        if strongest < SURE and "str" not in votes and "callback" not in votes:
            options += [(shape, total / 8) for shape in self.ambient]
        share = total / max(3, len(self.constants))
        options += [({"k": "const", "value": value}, share) for value in self.constants]
        if self.nullable:
            options.append((NONE, total * 0.08))
        if self.guarded:
            odd = [{"t": "str", "v": "abc"}] if votes.keys() & {"number", "int"} else [{"t": "int", "v": "42"}]
            options += [({"k": "const", "value": value, "odd": True}, total * 0.08) for value in odd]
        return union(options)

    def _record(self, table, kind):
        return record([(name, guess.shape(), guess.optional) for name, guess in table.items()], kind)

    def _shape_of(self, kind):
        item = (
            self.item.shape()
            if self.item and (self.item.votes or self.item.named or self.item.keys or self.item.attributes)
            else None
        )
        if kind == "number":
            return union([(INT, 3), ({**FLOAT, "special": True}, 2)]) if self.special else NUMBER
        if kind in ("list", "tuple", "set"):
            items = [item] if item else [INT, text()]
            return union([(list_of(one, None if kind == "list" else kind), 1) for one in items])
        if kind == "dict":
            return {"k": "map", "key": text(), "value": item or KEY}
        if kind == "callback":
            returns = self.result and (self.result.shape() if self.result.votes else INT)
            return {"k": "callback", "params": [{"k": "any"}], "returns": returns}
        return {"str": text(self.name), "bool": BOOL}.get(kind) or BUILT_IN[kind]
