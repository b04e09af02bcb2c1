"""write_coverage.py REPORT: writes the data that COVERAGE_FILE names as JSON, without the tests' own files."""

import glob
import os
import sys

import coverage

NOT_SOURCE = ["tests/*", "test/*", "testing/*", "*/test_*.py", "*/*_test.py", "*/tests.py", "*/conftest.py"]
NOT_SOURCE += [
    "setup.py",
    "noxfile.py",
    "docs/*",
    ".*/*",
    "*/site-packages/*",
    os.path.join(os.path.dirname(__file__), "*"),
]


def main(report):
    measured = coverage.Coverage()
    measured.load()
    if glob.glob(glob.escape(os.environ["COVERAGE_FILE"]) + ".*"):
        measured.combine()
    inner_tests = [os.path.join(os.getcwd(), "*", "tests", "*")]
    omit = (measured.get_option("report:omit") or []) + NOT_SOURCE + inner_tests
    measured.json_report(outfile=report, omit=omit, ignore_errors=True)


main(*sys.argv[1:])
