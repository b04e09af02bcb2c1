"""Reads the project's modules as syntax, and finds what a name in one of them stands for. Nothing is imported."""

import ast
import os
import tokenize

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


def parse_file(path):
    with tokenize.open(path) as file:
        tree = ast.parse(file.read(), path)
    for node in ast.walk(tree):
        for child in ast.iter_child_nodes(node):
            child.parent = node
    return tree


def definitions_in(node):
    """Functions and classes in source order, outer before inner. A definition's place here is its target's index."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, DEFINITIONS) and not is_decorated(child, "overload"):
            if child.name != "__init__" or not isinstance(node, ast.ClassDef):
                yield child
        yield from definitions_in(child)


def own_nodes(node):
    """A function's nodes, without those of the definitions inside it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*DEFINITIONS, ast.Lambda)):
            yield child
            yield from own_nodes(child)


def enclosing(node, kinds):
    node = getattr(node, "parent", None)
    while node is not None and not isinstance(node, kinds):
        node = getattr(node, "parent", None)
    return node


def last_name(node):
    """`c` for `a.b.c`, for `c(...)` and for `c[...]`."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "attr", None) or getattr(node, "id", "")


def is_decorated(node, *names):
    return any(last_name(decorator) in names for decorator in node.decorator_list)


def method_of(cls, name):
    return next((node for node in reversed(cls.body) if isinstance(node, FUNCTIONS) and node.name == name), None)


class Module:
    def __init__(self, sources, name, path):
        self.sources = sources
        self.name = name
        self.path = path
        self.tree = parse_file(path)
        self.bindings, self.imports_within = {}, {}
        for node in ast.walk(self.tree):
            node.home = self
            if isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    name, origin = alias.asname or alias.name, (self._absolute(node), alias.name)
                    self.bindings.setdefault(name, origin)
                    self.imports_within[enclosing(node, FUNCTIONS), name] = origin
            elif enclosing(node, DEFINITIONS) is None:
                if isinstance(node, DEFINITIONS):
                    self.bindings[node.name] = node
                elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value is not None:
                    for target in getattr(node, "targets", None) or [node.target]:
                        self.bindings[getattr(target, "id", "")] = node.value
                elif type(node).__name__ == "TypeAlias":
                    self.bindings[node.name.id] = node.value

    def _absolute(self, node):
        if node.level == 0:
            return node.module
        parts = self.name.split(".") + (["__init__"] if self.path.endswith("__init__.py") else [])
        return ".".join(parts[: -node.level] + ([node.module] if node.module else []))

    def resolve(self, node, depth=0):
        """The definition or assigned value that a name stands for, where that is in the project."""
        name = node if isinstance(node, str) else getattr(node, "id", None)
        if isinstance(node, ast.Attribute):
            owner = self.bindings.get(getattr(node.value, "id", None))
            found = (".".join(owner), node.attr) if isinstance(owner, tuple) else None
        else:
            scope = enclosing(node, FUNCTIONS)
            while scope and (scope, name) not in self.imports_within:
                scope = enclosing(scope, FUNCTIONS)
            found = self.imports_within[scope, name] if scope else self.bindings.get(name)
        if not isinstance(found, tuple):
            return found
        other = self.sources.load(found[0])
        return other.resolve(found[1], depth + 1) if other and depth < 5 else None


class Sources:
    def __init__(self, root):
        self.root = root
        self.modules = {}

    def path_of(self, name):
        stem = os.path.join(self.root, *name.split("."))
        return next((p for p in (stem + ".py", os.path.join(stem, "__init__.py")) if os.path.isfile(p)), None)

    def name_of(self, path):
        return os.path.relpath(path, self.root)[:-3].replace(os.sep, ".").removesuffix(".__init__")

    def load(self, name):
        if name not in self.modules:
            path = self.path_of(name)
            try:
                self.modules[name] = path and Module(self, name, path)
            except (SyntaxError, ValueError, OSError):
                self.modules[name] = None
        return self.modules[name]


def lineage(cls, depth=0):
    """A class and its ancestors in the project, nearest first."""
    yield cls
    for base in cls.bases if depth < 8 else []:
        found = cls.home.resolve(base.value if isinstance(base, ast.Subscript) else base)
        if isinstance(found, ast.ClassDef):
            yield from lineage(found, depth + 1)


def has_base(cls, *names):
    return any(last_name(base) in names for ancestor in lineage(cls) for base in ancestor.bases)
