"""python-mutants.py FILE [PICKED | --edits]

Lists Cosmic Ray's mutants of a file, prints the texts of those picked, or prints every mutant as an edit.
"""

import ast
import copy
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
        places = [
            (node, index, start)
            for node in nodes
            for index, (start, _) in enumerate(operator().mutation_positions(node))
        ]
        for occurrence, (node, index, start) in enumerate(places):
            if not any(low <= start < high for low, high in spans):
                yield name, occurrence, node, index


def edit(name, node, index):
    """Mutates a copy of the one node, which spares a parse of the file for each mutant."""
    changed = plugins.get_operator(name)().mutate(copy.deepcopy(node, {id(node.parent): node.parent}), index)
    return {
        "operator": name,
        "position": node.get_start_pos_of_prefix(),
        "original": node.get_code(),
        "text": changed.get_code() if changed else "",
    }


with open(sys.argv[1], encoding="utf-8") as file:
    text = file.read()
if len(sys.argv) == 2:
    print(json.dumps([[name, occurrence] for name, occurrence, _, _ in mutants(text)]))
elif sys.argv[2] == "--edits":
    print(json.dumps([edit(name, node, index) for name, _, node, index in mutants(text)]))
else:
    print(json.dumps([mutate_code(text, plugins.get_operator(name)(), at) for name, at in json.loads(sys.argv[2])]))
