"""Stands in for the `MagicMock` that a test has, which is too slow to build for every case."""

from .decode import CALLBACK_ERROR, class_named

FIRST_KEY = 1


class Script:
    """What one stub answers, and what it has been asked."""

    def __init__(self, spec):
        self.spec, self.wrapped = spec, None
        self.answers, self.errors, self.calls = {}, {}, {}
        self.used = []
        """Paths that the test must set up. `path=` is one that gave a new row its key."""

    def fail(self, path):
        name = self.spec["errors"].get(path, "builtins:RuntimeError")
        is_wrapper = name.startswith("sqlalchemy.exc:") and hasattr(class_named(name), "instance")
        self.errors[path] = class_named(name)(CALLBACK_ERROR, *[None, None] * is_wrapper)

    def answer(self, path, args, keywords):
        self.calls.setdefault(path, []).append((args, keywords))
        self.used.append(path)
        if path in self.errors:
            raise self.errors[path]
        if path.endswith(".refresh()") and args and getattr(args[0], "id", FIRST_KEY) is None:
            args[0].id = FIRST_KEY
            self.used.append(path + "=")
        return self.answers[path] if path in self.answers else Stub(self, path)


class Stub:
    def __init__(self, script, path=""):
        vars(self).update(_script=script, _path=path)

    def __getattr__(self, name):
        script, path = self._script, f"{self._path}.{name}"
        if name.startswith("__"):
            raise AttributeError(name)
        if path in script.answers:
            script.used.append(path)
            return script.answers[path]
        if script.wrapped and not any(known.startswith(path) for known in (*script.answers, *script.errors)):
            return _original(script, path)
        return Stub(script, path)

    def __call__(self, *args, **keywords):
        script, path = self._script, f"{self._path}()"
        if script.wrapped and not self._path:
            return script.wrapped(*args, **keywords)

        async def later():
            return script.answer(path, args, keywords)

        return later() if path in script.spec["awaited"] else script.answer(path, args, keywords)

    def __enter__(self):
        return self._script.answer(f"{self._path}.__enter__()", (), {})

    def __exit__(self, *_):
        return False

    async def __aenter__(self):
        return self._script.answer(f"{self._path}.__aenter__()", (), {})

    async def __aexit__(self, *_):
        return False

    def __iter__(self):
        return iter(())


def _original(script, path):
    found = script.wrapped
    for name in path.split(".")[1:]:
        found = getattr(found, name)
    return found
