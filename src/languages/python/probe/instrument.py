"""Rewrites a module's syntax so that it reports the points it reaches, and holds the mutants behind a switch."""

import ast

from .runtime import MUTATIONS
from .sources import FUNCTIONS, definitions_in, enclosing, last_name

RUNTIME = "_tl_"
"""One underscore at each end, so that no class mangles it."""

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_ORDER = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_WORDS = {
    ast.Eq: ("is", "is not"),
    ast.Is: ("is", "is not"),
    ast.NotEq: ("is not", "is"),
    ast.IsNot: ("is not", "is"),
    ast.Lt: ("<", ">="),
    ast.LtE: ("<=", ">"),
    ast.Gt: (">", "<="),
    ast.GtE: (">=", "<"),
    ast.In: ("is in", "is not in"),
    ast.NotIn: ("is not in", "is in"),
}
_WATCHED = set("match search fullmatch findall finditer startswith endswith find index split partition get".split())
_ITERATING = {"list", "tuple", "iter", "enumerate", "zip", "join"}
_CLOCKS = {"now", "utcnow", "today"}


def _plain(node):
    return ast.unparse(node).replace("self.__", "").replace("self._", "").replace("self.", "")


def _wordings(node):
    """What holds when a condition is true and when it is false, for a test's name. Nothing, if it is unwieldy."""
    if len(_plain(node)) > 45 or any(isinstance(inner, (ast.Subscript, ast.NamedExpr)) for inner in ast.walk(node)):
        return None, None
    if isinstance(node, ast.IfExp):
        return None, None
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return tuple(f"{_plain(node.left)} {word} {_plain(node.comparators[0])}" for word in _WORDS[type(node.ops[0])])
    if isinstance(node, ast.Call) and last_name(node.func) == "isinstance" and len(node.args) == 2:
        return tuple(f"{_plain(node.args[0])} {word} {_plain(node.args[1])}" for word in ("is a", "is no"))
    words = ("is true", "is false") if isinstance(node, (ast.Call, ast.Compare)) else ("is set", "is not set")
    return tuple(f"{_plain(node)} {word}" for word in words)


def _decides(node):
    parent = node.parent
    if isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not):
        return _decides(parent)
    if isinstance(parent, ast.BoolOp):
        return parent.values[-1] is not node or _decides(parent)
    if isinstance(parent, ast.comprehension):
        return node in parent.ifs
    return isinstance(parent, (ast.If, ast.While, ast.IfExp)) and parent.test is node


def _is_inert(node):
    """Statements that coverage tools leave out, or that nothing may come before."""
    if isinstance(node, ast.If):
        return last_name(node.test) == "TYPE_CHECKING" or "__name__" in ast.unparse(node.test)
    is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_overload = isinstance(node, FUNCTIONS) and any(last_name(d) == "overload" for d in node.decorator_list)
    return (
        is_prose
        or is_overload
        or isinstance(node, (ast.Global, ast.Nonlocal))
        or getattr(node, "module", "") == "__future__"
    )


def _is_skippable(node):
    if isinstance(node, ast.Assign):
        return not any(isinstance(target, (ast.Name, ast.Tuple)) for target in node.targets)
    return isinstance(node, (ast.Expr, ast.Return, ast.Raise, ast.Break, ast.Continue, ast.AugAssign, ast.Delete))


class Instrumenter(ast.NodeTransformer):
    """With `tracing`, only statements and branches are reported, under the same indexes."""

    def __init__(self, tree, tracing):
        self.tracing = tracing
        self.targets = {node: index for index, node in enumerate(definitions_in(tree))}
        self.points = []
        # Worked out before any rewriting, which would spoil them.
        conditions = [node for node in ast.walk(tree) if self._is_condition(node)]
        self.conditions = {node: _wordings(node) if tracing else (None, None) for node in conditions}
        self.tree = ast.fix_missing_locations(self.visit(tree))

    def _is_condition(self, node):
        is_joint = isinstance(node, ast.BoolOp) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))
        return isinstance(node, ast.expr) and not is_joint and not isinstance(node, ast.Constant) and _decides(node)

    def _target(self, node):
        function = enclosing(node, FUNCTIONS)
        return function and self.targets.get(function, self.targets.get(function.parent))

    def _point(self, node, kind, mutable, **more):
        target = self._target(node)
        self.points.append(
            {"line": node.lineno, "kind": kind, "target": target, "mutable": mutable and target is not None, **more}
        )
        return len(self.points) - 1

    def _call(self, method, *args):
        function = ast.Attribute(ast.Name(RUNTIME, ast.Load()), method, ast.Load())
        return ast.Call(function, [arg if isinstance(arg, ast.AST) else ast.Constant(arg) for arg in args], [])

    def _probe(self, node, method, *args):
        return node if self.tracing else ast.copy_location(self._call(method, *args), node)

    def visit(self, node):
        if isinstance(node, ast.stmt):
            return node if _is_inert(node) else self._statement(node)
        parent = getattr(node, "parent", None)
        is_type = node is getattr(parent, "annotation", None) or node is getattr(parent, "returns", None)
        if is_type or type(node).__name__.startswith("Match") or isinstance(node, ast.arguments):
            return node
        if node not in self.conditions:
            return super().visit(node)
        yes, no = self.conditions[node]
        point = self._point(node, "branch", True, when=yes, opposite=len(self.points) + 1)
        self._point(node, "branch", True, when=no, opposite=point)
        return ast.copy_location(self._call("test", point, super().visit(node)), node)

    def _statement(self, node):
        skippable = _is_skippable(node)
        run = self._call("run", self._point(node, "statement", skippable))
        node = self.generic_visit(node)
        if skippable and not self.tracing:
            return ast.copy_location(ast.If(run, [node], []), node)
        return [ast.copy_location(ast.Expr(run), node), node]

    def visit_Compare(self, node):
        operator = type(node.ops[0])
        if len(node.ops) > 1 or operator in (ast.Is, ast.IsNot):
            return self.generic_visit(node)
        when = (
            f"{_plain(node.left)} is exactly {_plain(node.comparators[0])}"
            if self.tracing and operator in _ORDER and _wordings(node)[0]
            else None
        )
        point = self._point(node, "difference", operator.__name__ in MUTATIONS, when=when)
        self._point(node, "difference", operator.__name__ in MUTATIONS)
        self.generic_visit(node)
        return self._probe(node, "operate", point, operator.__name__, node.left, node.comparators[0])

    def visit_BinOp(self, node):
        if not isinstance(node.op, _ARITHMETIC) or self._target(node) is None:
            return self.generic_visit(node)
        point = self._point(node, "difference", True)
        self.generic_visit(node)
        return self._probe(node, "operate", point, type(node.op).__name__, node.left, node.right)

    def visit_Constant(self, node):
        if (
            not isinstance(node.value, (int, float, str))
            or isinstance(node.parent, ast.JoinedStr)
            or self._target(node) is None
        ):
            return node
        point = self._point(node, "difference", True)
        if type(node.value) is int and isinstance(node.parent, ast.Compare):
            self._point(node, "difference", True)
            return self._probe(node, "bound", point, node)
        return self._probe(node, "literal", point, node)

    def visit_Call(self, node):
        name = node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")
        self.generic_visit(node)
        if name in _WATCHED and isinstance(node.func, ast.Attribute):
            node.func = self._probe(node.func, "watch", node.func)
        if name in _ITERATING:
            node.args = [arg if isinstance(arg, ast.Starred) else self._probe(arg, "ordered", arg) for arg in node.args]
        return self._probe(node, "clock", node) if name in _CLOCKS else node

    def generic_visit(self, node):
        super().generic_visit(node)
        if isinstance(node, (ast.For, ast.comprehension)):
            node.iter = self._probe(node.iter, "ordered", node.iter)
        return node


def hollow(tree):
    """Takes the work out of every function but the constructors."""
    for node in ast.walk(tree):
        if isinstance(node, FUNCTIONS) and node.name not in ("__init__", "__new__", "__post_init__"):
            node.body = [ast.Pass()]
    return tree
