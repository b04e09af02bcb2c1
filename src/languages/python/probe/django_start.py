"""Starts Django as pytest-django does before the first test, since no model can be imported until then."""

import importlib.util
import os
import sys

from .runtime import RUNTIME

SETTINGS = "DJANGO_SETTINGS_MODULE"


def start_django(variables):
    """`variables` are those of the project's test set-up. One from the user's shell counts only for the plug-in."""
    starter = "django" if SETTINGS in variables else "pytest_django"
    if not os.environ.get(SETTINGS) or not importlib.util.find_spec(starter):
        return
    import django
    from django.db.backends.base.base import BaseDatabaseWrapper
    from django.test.utils import setup_test_environment

    # The settings name the developer's own database, and a driver's connections are not audited.
    BaseDatabaseWrapper.connect = _refuse_database
    sys.path.append(os.getcwd())
    django.setup()
    # Every run of the project's tests does as much, so it is nothing against the source.
    RUNTIME.obstacle = None
    setup_test_environment(debug=False)


def _refuse_database(_):
    RUNTIME.obstruct("effect", "queries the database")
    raise PermissionError("testloop does not allow this: queries the database")


def lacks_django_settings(error):
    return type(error).__name__ in ("ImproperlyConfigured", "AppRegistryNotReady") and not os.environ.get(SETTINGS)
