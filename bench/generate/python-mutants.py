"""python-mutants.py FILE [PICKED]: lists Cosmic Ray's mutants of a file, or prints the texts of those picked."""

import ast
import json
import sys

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code


def annotation_spans(source):
    """Annotations do not run, so no test could notice a change to one."""
    for node in ast.walk(ast.parse(source)):
        for annotation in filter(None, (getattr(node, "annotation", None), getattr(node, "returns", None))):
            yield (annotation.lineno, annotation.col_offset), (annotation.end_lineno, annotation.end_col_offset)


def mutants(source):
    spans = list(annotation_spans(source))
    nodes = list(ast_nodes(get_ast(source)))
    for name in sorted(plugins.operator_names()):
        operator = plugins.get_operator(name)
        if operator.arguments():
            continue
        starts = [start for node in nodes for start, _ in operator().mutation_positions(node)]
        for occurrence, start in enumerate(starts):
            if not any(low <= start < high for low, high in spans):
                yield [name, occurrence]


with open(sys.argv[1], encoding="utf-8") as file:
    text = file.read()
if len(sys.argv) == 2:
    print(json.dumps(list(mutants(text))))
else:
    print(json.dumps([mutate_code(text, plugins.get_operator(name)(), at) for name, at in json.loads(sys.argv[2])]))
