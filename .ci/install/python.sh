# An environment with pytest and its common plug-ins, which the tests link into their projects as .venv.
if [[ ! -f $TESTLOOP_TOOLS/python/ready ]]; then
  python3 -m venv "$TESTLOOP_TOOLS/python"
  "$TESTLOOP_TOOLS/python/bin/pip" install --quiet 'pytest>=9' coverage pytest-cov pytest-xdist pytest-rerunfailures
  touch "$TESTLOOP_TOOLS/python/ready"
fi
