"""testloop's analyser and probe for Python. It runs under the project's interpreter, on the standard library alone."""
