# The linter and formatter for our Python sources.
if [[ ! -x $TESTLOOP_TOOLS/ruff/bin/ruff ]]; then
  python3 -m venv "$TESTLOOP_TOOLS/ruff"
  "$TESTLOOP_TOOLS/ruff/bin/pip" install --quiet ruff==0.17.8
fi
