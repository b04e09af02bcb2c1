"""Compiles the one function that a change lies in, and pairs its new code with the functions that are loaded."""

import __future__

import ast
import copy
import functools
import io
import types
import warnings

from .state import loaded_namespaces

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Excuse(Exception):
    pass


class Invalid(Excuse):
    word = "invalid"


class NeedsImport(Excuse):
    """The change acts as its module loads, or the loaded functions cannot take it."""

    word = "import"


def outermost_functions(node, classes=()):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield child, classes
        elif not isinstance(child, ast.expr):
            yield from outermost_functions(child, (*classes, child) if isinstance(child, ast.ClassDef) else classes)


def codes_in(code):
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield constant
            yield from codes_in(constant)


def header_of(node):
    bare = copy.copy(node.args)
    bare.defaults, bare.kw_defaults = [], []
    shape = [len(node.args.defaults), *map(bool, node.args.kw_defaults)]
    return [type(node), node.name, shape, *map(ast.dump, [bare, *node.decorator_list])]


def default_swaps(function, old, new):
    """A new default is switched in where it is a literal, whose value does not depend on when it is worked out."""

    def value_of(held, before, after):
        return held if ast.dump(before) == ast.dump(after) else ast.literal_eval(after)

    places = zip(function.__defaults__ or (), old.defaults, new.defaults)
    yield function, "__defaults__", tuple(value_of(*place) for place in places) or None
    named = {one.arg: pair for one, *pair in zip(old.kwonlyargs, old.kw_defaults, new.kw_defaults) if pair[0]}
    held = (function.__kwdefaults__ or {}).items()
    yield function, "__kwdefaults__", {key: value_of(one, *named[key]) if key in named else one for key, one in held}


class Unit:
    """A function that no other holds. It compiles alone, at its own lines and within its classes."""

    def __init__(self, source, node, classes):
        self.source, self.node = source, node
        self.start = min(one.lineno for one in [node, *node.decorator_list]) - 1
        self.end = node.end_lineno
        heads = [source.lines[one.lineno - 1][: one.col_offset] + "class %s:\n" % one.name for one in classes]
        if (classes[0] if classes else node).col_offset > 0:
            heads.insert(0, "if True:\n")
        self.depth = len(heads)
        self.prefix = "\n" * (self.start - len(heads)) + "".join(heads)

    @functools.cached_property
    def original(self):
        return self.compile(self.start, self.start, "")

    def compile(self, start, end, text):
        """The function's node, and its code followed by that of all functions within it."""
        lines = self.source.lines
        node = tree = ast.parse("".join([self.prefix, *lines[self.start : start], text, *lines[end : self.end]]))
        for _ in range(self.depth + 1):
            if len(node.body) != 1:
                raise NeedsImport
            node = node.body[0]
        if not isinstance(node, FUNCTIONS):
            raise NeedsImport
        codes = codes_in(compile(tree, self.source.path, "exec", self.source.flags, dont_inherit=True))
        first = min(one.lineno for one in [node, *node.decorator_list])
        own = next(code for code in codes if (code.co_name, code.co_firstlineno) == (node.name, first))
        return node, [own, *codes_in(own)]


class Source:
    def __init__(self, path, text):
        self.path = path
        self.lines = io.StringIO(text, newline=None).readlines()
        try:
            tree = ast.parse("".join(self.lines))
        except (SyntaxError, ValueError):
            tree = ast.parse("")
        futures = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
        is_lazy = any(alias.name == "annotations" for node in futures for alias in node.names)
        self.flags = __future__.annotations.compiler_flag if is_lazy else 0
        self.units = [Unit(self, node, classes) for node, classes in outermost_functions(tree)]

    def check(self, start, end, text):
        try:
            compile("".join([*self.lines[:start], text, *self.lines[end:]]), self.path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            raise Invalid from error


class Switch:
    def __init__(self, patients, patient_of):
        self.patients, self.patient_of = patients, patient_of
        self.sources, self.functions = {}, {}

    def find_functions(self, objects):
        """Decorators, properties and closures hide functions from their modules, but not from the collector."""
        self.functions = {}
        for one in objects:
            if type(one) is types.FunctionType:
                code = one.__code__
                patient = self.patient_of(code.co_filename)
                if patient is not None:
                    self.functions.setdefault((patient, code.co_firstlineno, code.co_name), []).append(one)

    def loaded(self):
        patients = {self.patient_of(space["__file__"]) for space in loaded_namespaces()} - {None}
        return sorted(patients.union(patient for patient, _, _ in self.functions))

    def swaps_for(self, patient, start, end, text, whole=None):
        """`text` replaces the lines from `start` up to `end`, counted from 0. A file comes `whole` the first time."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if patient not in self.sources:
                self.sources[patient] = Source(self.patients[patient]["path"], whole)
            source = self.sources[patient]
            try:
                unit = next(unit for unit in source.units if unit.start <= start and end <= unit.end)
                return self.pair(patient, unit.original, unit.compile(start, end, text))
            except (StopIteration, SyntaxError, ValueError, TypeError, NeedsImport) as error:
                source.check(start, end, text)
                raise NeedsImport from error

    def pair(self, patient, before, after):
        if header_of(before[0]) != header_of(after[0]):
            raise NeedsImport
        swaps = []
        for old in before[1]:
            functions = self.functions.get((patient, old.co_firstlineno, old.co_name), [])
            olds, news = ([code for code in codes if code.co_name == old.co_name] for _, codes in (before, after))
            if not functions:
                continue
            if len(olds) != len(news) or sum(code.co_firstlineno == old.co_firstlineno for code in olds) > 1:
                raise NeedsImport
            new = news[olds.index(old)]
            if any(function.__code__.co_freevars != new.co_freevars for function in functions):
                raise NeedsImport
            swaps.extend((function, "__code__", new) for function in functions)
            if old is before[1][0] and ast.dump(before[0].args) != ast.dump(after[0].args):
                swaps.extend(swap for one in functions for swap in default_swaps(one, before[0].args, after[0].args))
        return swaps
