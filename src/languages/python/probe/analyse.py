"""Prints what the generator needs to know of one source file, as JSON. None of the project's code is run."""

import ast
import json
import os
import pkgutil
import sys

from . import clocks, seeds
from .effects import is_application
from .fixtures import read_setup
from .instrument import Instrumenter, hollow
from .sources import Module, Sources, definitions_in, parse_file
from .targets import Describer, is_decorator, returned, stand_ins
from .values import KEYWORDS, without_nulls

MOST_HELPERS = 12


def analyse(job):
    sources = Sources(job["importRoot"])
    try:
        subject = sources.modules[job["module"]] = Module(sources, job["module"], job["source"])
    except (SyntaxError, ValueError) as error:
        place = f"{getattr(error, 'lineno', None) or 1}:{getattr(error, 'offset', None) or 1}"
        return {"syntaxError": {"place": place, "message": getattr(error, "msg", str(error))}}
    is_rigged = is_application(subject)
    describer = _application_describer(subject) if is_rigged else Describer(subject)
    fixtures, variables = read_setup(job["root"], job["importRoot"])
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
    returns_value = [not isinstance(node, ast.ClassDef) and bool(returned(node)) for node in nodes]
    places = {}
    for index, node in enumerate(nodes):
        more = stand_ins(node, targets[index])
        places.update({index: len(targets)} if more else {})
        targets += more
    if describer.needs_clock:
        helpers.append({"module": len(modules), "name": "Mock", "target": len(targets), "makes": "Clock"})
        modules.append(clocks.MODULE)
        targets += clocks.targets(KEYWORDS)
    traced = Instrumenter(parse_file(job["source"]), tracing=True)
    names = [node.name for node in nodes if not node.name.startswith("_")]
    imports = [node for node in ast.walk(subject.tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    api = {
        "targets": targets,
        "seeds": seeds.gather(subject, job["root"], names, job["hints"], job["header"]),
        "points": traced.points + (clocks.points() if describer.needs_clock else []),
        "imports": sorted({getattr(node, "module", None) or node.names[0].name for node in imports}),
        "types": [node.name for node in subject.tree.body if isinstance(node, ast.ClassDef)],
        "garble": [] if "nan" in ast.unparse(subject.tree).lower() else ["NaN"],
        "hasCostlyCases": is_rigged or None,
        "fixtures": [one["name"] for one in fixtures if not one["needsService"] and not one["isAutomatic"]] or None,
    }
    decides = [any(isinstance(inner, (ast.If, ast.IfExp, ast.Try)) for inner in ast.walk(node)) for node in nodes]
    return {
        "api": api,
        "fixtures": fixtures,
        "application": describer.summary() if is_rigged else None,
        "modules": modules,
        "origins": {
            "standard": _standard_modules(),
            "project": [*_modules_in(job["importRoot"]), subject.name.split(".")[0]],
        },
        "probe": {
            "helpers": helpers,
            "returnsValue": returns_value + [target["className"] != "Clock" for target in targets[len(nodes) :]],
            "standIns": places,
            "decides": decides + [True] * (len(targets) - len(nodes)),
            "variables": variables,
            "usesAsyncio": "asyncio" in " ".join(api["imports"]) or any(target["async"] for target in targets),
        },
        "decorators": [index for index, node in enumerate(nodes) if is_decorator(node)],
        "traced": _traced(traced.tree),
        "hollowed": ast.unparse(ast.fix_missing_locations(hollow(parse_file(job["source"])))),
    }


def _modules_in(*folders):
    return [module.name for module in pkgutil.iter_modules(folders)]


def _standard_modules():
    if hasattr(sys, "stdlib_module_names"):
        return list(sys.stdlib_module_names)
    library = os.path.dirname(os.__file__)
    return [*sys.builtin_module_names, *_modules_in(library, os.path.join(library, "lib-dynload"))]


def _application_describer(subject):
    # Plain libraries do not pay for loading it.
    from .application import ApplicationDescriber

    return ApplicationDescriber(subject)


def _traced(tree):
    runtime = parse_file(os.path.join(os.path.dirname(__file__), "tracing.py")).body[1:]
    futures = [at for at, node in enumerate(tree.body) if getattr(node, "module", "") == "__future__"]
    at = futures[-1] + 1 if futures else int(ast.get_docstring(tree) is not None)
    tree.body[at:at] = runtime
    return ast.unparse(tree)


def main(job):
    print(json.dumps(without_nulls(analyse(job))))
