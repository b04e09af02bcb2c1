# An environment with the web frameworks that the sample Python application uses.
if [[ ! -f $TESTLOOP_TOOLS/python-web/ready-2 ]]; then
  python3 -m venv "$TESTLOOP_TOOLS/python-web"
  "$TESTLOOP_TOOLS/python-web/bin/pip" install --quiet 'pytest>=9' fastapi httpx flask sqlalchemy django pytest-django
  touch "$TESTLOOP_TOOLS/python-web/ready-2"
fi
