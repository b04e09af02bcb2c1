"""java-mutants.py FILE: lists universalmutator's mutants of a Java file, each as a line's new text."""

import contextlib
import json
import sys

from universalmutator.mutator import mutants_regexp

RULES = ["universal.rules", "c_like.rules", "java.rules"]

with open(sys.argv[1], encoding="utf-8", newline="") as file:
    lines = file.readlines()
with contextlib.redirect_stdout(sys.stderr):
    found = mutants_regexp(lines, ruleFiles=RULES, ignorePatterns=[], ignoreStringOnly=True)
mutants = [{"line": at, "original": lines[at - 1], "text": text, "rule": rule} for at, text, (rule, _), _ in found]
print(json.dumps(mutants))
