"""Sends a request to a route in this process, as the test client of a written test will."""

import contextlib
import importlib
import json
import re
from urllib.parse import quote, unquote, urlencode

from .decode import class_named
from .runtime import RUNTIME
from .surroundings import load_asyncio

PLACEHOLDER = re.compile(r"\{(\w+)[^}]*\}|<(?:\w+:)?(\w+)>")


class Unsendable(Exception):
    """A test could not spell the request plainly."""


def load_applications(names):
    """Those that load with no effect. Each is tried once, since a second import would hide what the first one did."""
    loaded = {}
    for name in names:
        with contextlib.suppress(Exception):
            app = class_named(name)
            loaded.update({} if RUNTIME.obstacle else {name: app})
        if RUNTIME.obstacle:
            RUNTIME.obstacle = None
            break
    return loaded


def connect(route, apps, module):
    """A client of the project's own application where one has the route, and else of a bare one."""
    kind = AsgiClient if route["framework"] == "fastapi" else FlaskClient
    owner = class_named(route["owner"])
    for name, app in {**apps, route["owner"]: owner}.items():
        path = kind.path_in(app, route, module)
        if path:
            return kind(app, {"app": name, "path": path})
    return kind(kind.bare(owner), {"path": route["path"]})


def _is_handler(function, route, module):
    return (getattr(function, "__module__", 0), getattr(function, "__name__", 0)) == (module, route["handler"])


def _url(template, values):
    if not all(re.fullmatch(r"\w[\w.@-]*|-\d+", str(value), re.ASCII) for value in values.values()):
        raise Unsendable
    return PLACEHOLDER.sub(lambda match: str(values[match.group(1) or match.group(2)]), template)


def _texts(part):
    """Fields as a client sends them."""
    pairs = [(name, one) for name, value in part.items() for one in (value if isinstance(value, list) else [value])]
    if any(value is None or isinstance(value, (dict, list)) for _, value in pairs):
        raise Unsendable
    return [(name, str(value).lower() if isinstance(value, bool) else str(value)) for name, value in pairs]


def _headers(request):
    headers = request.get("headers", {})
    if not all(isinstance(value, str) and re.fullmatch(r"[!-~]+( [!-~]+)*", value) for value in headers.values()):
        raise Unsendable
    return list(headers.items())


async def _in_this_thread(function, *args, **_options):
    return function(*args)


class AsgiClient:
    """`TestClient` starts a thread for each request, which would be slow and hide the handler from the profiler."""

    loop = None

    def __init__(self, app, place):
        self.app, self.place = app, place
        if AsgiClient.loop is None:
            AsgiClient.loop = load_asyncio().new_event_loop()
            importlib.import_module("anyio.to_thread").run_sync = _in_this_thread

    @staticmethod
    def bare(router):
        app = class_named("fastapi:FastAPI")()
        app.include_router(router)
        return app

    @staticmethod
    def path_in(app, route, module):
        if not isinstance(app, class_named("fastapi:FastAPI")):
            return None
        # Later versions keep included routers nested, and have this to walk them.
        walk = getattr(importlib.import_module("fastapi.routing"), "iter_route_contexts", iter)
        for one in walk(app.routes):
            is_same = _is_handler(getattr(one, "endpoint", None), route, module)
            if is_same and route["methods"][0].upper() in one.methods and one.path.endswith(route["path"]):
                return one.path
        return None

    def send(self, request, overrides):
        headers, body = [("host", "testserver"), *_headers(request)], ""
        if "json" in request:
            headers, body = [*headers, ("content-type", "application/json")], json.dumps(request["json"])
        elif request.get("data"):
            headers.append(("content-type", "application/x-www-form-urlencoded"))
            body = urlencode(_texts(request["data"]))
        url = _url(self.place["path"], request.get("path", {}))
        scope = {"type": "http", "http_version": "1.1", "method": request["method"].upper(), "scheme": "http"}
        scope.update(path=unquote(url), raw_path=quote(url).encode(), root_path="", state={})
        scope.update(query_string=urlencode(_texts(request.get("params", {}))).encode())
        scope.update(headers=[(name.lower().encode(), value.encode()) for name, value in headers])
        scope.update(client=("testclient", 50000), server=("testserver", 80), asgi={"spec_version": "2.4"})
        saved = self.app.dependency_overrides.copy()
        self.app.dependency_overrides.update({class_named(n): _giving(value) for n, value in overrides.items()})
        try:
            return self.loop.run_until_complete(self._exchange(scope, body.encode()))
        finally:
            self.app.dependency_overrides.clear()
            self.app.dependency_overrides.update(saved)

    async def _exchange(self, scope, body):
        inbox, sent = [{"type": "http.request", "body": body}], []

        async def receive():
            return inbox.pop() if inbox else await self.loop.create_future()

        async def send(message):
            sent.append(message)

        await self.app(scope, receive, send)
        kind = dict(sent[0]["headers"]).get(b"content-type", b"").decode()
        return sent[0]["status"], kind, b"".join(message.get("body", b"") for message in sent[1:])


def _giving(value):
    return lambda: value


class FlaskClient:
    def __init__(self, app, place):
        self.app, self.place = app, place
        app.config["PROPAGATE_EXCEPTIONS"] = True
        # The first client reads its package's version from disk, which no case may do.
        app.test_client()

    @staticmethod
    def bare(blueprint):
        app = class_named("flask:Flask")(__name__)
        app.register_blueprint(blueprint)
        return app

    @staticmethod
    def path_in(app, route, module):
        for rule in app.url_map.iter_rules() if isinstance(app, class_named("flask:Flask")) else []:
            is_same = _is_handler(app.view_functions.get(rule.endpoint), route, module)
            if is_same and PLACEHOLDER.findall(rule.rule) == PLACEHOLDER.findall(route["path"]):
                return rule.rule
        return None

    def send(self, request, _overrides):
        _texts({**request.get("params", {}), **request.get("data", {})})
        body = {place: request[place] for place in ("json", "data") if place in request}
        response = self.app.test_client().open(
            _url(self.place["path"], request.get("path", {})),
            method=request["method"].upper(),
            query_string=request.get("params"),
            headers=_headers(request),
            **body,
        )
        return response.status_code, response.content_type or "", response.data
