"""Prints what the generator needs to know of one source file, as JSON. None of the project's code is run."""

import ast
import json
import os

from . import seeds
from .instrument import Instrumenter, hollow
from .sources import Module, Sources, definitions_in, parse_file
from .targets import Describer, returned

MOST_HELPERS = 12


def analyse(job):
    sources = Sources(job["importRoot"])
    try:
        subject = sources.modules[job["module"]] = Module(sources, job["module"], job["source"])
    except (SyntaxError, ValueError) as error:
        place = f"{getattr(error, 'lineno', None) or 1}:{getattr(error, 'offset', None) or 1}"
        return {"syntaxError": {"place": place, "message": getattr(error, "msg", str(error))}}
    describer = Describer(subject)
    nodes = list(definitions_in(subject.tree))
    targets = [describer.describe(node) for node in nodes]
    modules, helpers = [subject.name], []
    # Describing a helper may name further classes.
    while len(helpers) < MOST_HELPERS:
        cls = next((one for one in describer.shapes.classes.values() if one not in nodes), None)
        if cls is None:
            break
        modules += [] if cls.home.name in modules else [cls.home.name]
        helpers.append({"module": modules.index(cls.home.name), "name": cls.name, "target": len(nodes)})
        nodes.append(cls)
        targets.append(describer.describe(cls))
    names = [node.name for node in nodes if not node.name.startswith("_")]
    imports = [node for node in ast.walk(subject.tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    api = {
        "targets": targets,
        "seeds": seeds.gather(subject, job["root"], names, job["hints"], job["header"]),
        "points": Instrumenter(parse_file(job["source"]), tracing=True).points,
        "imports": sorted({getattr(node, "module", None) or node.names[0].name for node in imports}),
        "types": [node.name for node in subject.tree.body if isinstance(node, ast.ClassDef)],
        "garble": [] if "nan" in ast.unparse(subject.tree).lower() else ["NaN"],
    }
    return {
        "api": api,
        "modules": modules,
        "helpers": helpers,
        "returnsValue": [not isinstance(node, ast.ClassDef) and bool(returned(node)) for node in nodes],
        "traced": _traced(job["source"]),
        "hollowed": ast.unparse(ast.fix_missing_locations(hollow(parse_file(job["source"])))),
    }


def _traced(path):
    tree = Instrumenter(parse_file(path), tracing=True).tree
    runtime = parse_file(os.path.join(os.path.dirname(__file__), "tracing.py")).body[1:]
    futures = [at for at, node in enumerate(tree.body) if getattr(node, "module", "") == "__future__"]
    at = futures[-1] + 1 if futures else int(ast.get_docstring(tree) is not None)
    tree.body[at:at] = runtime
    return ast.unparse(tree)


def without_nulls(data):
    """The protocol leaves out what it does not have."""
    if isinstance(data, dict):
        return {key: without_nulls(value) for key, value in data.items() if value is not None}
    return [without_nulls(item) for item in data] if isinstance(data, (list, tuple)) else data


def main(job):
    print(json.dumps(without_nulls(analyse(job))))
