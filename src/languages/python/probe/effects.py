"""Finds, from syntax, the calls and types that reach a database, the network, the clock or files."""

import ast
import functools
import os
import re

from .sources import FUNCTIONS, enclosing, has_base, is_decorated, last_name, lineage, method_of, own_nodes

DATABASE, NETWORK, CLOCK, FILES, RANDOMNESS = "a database", "the network", "the clock", "files", "randomness"
_LIBRARIES = {
    DATABASE: r"(sqlalchemy|sqlmodel)\b.*\.(\w*Session|\w*sessionmaker|scoped_session|create_\w*engine|\w*Connection)"
    r"|sqlalchemy\b.*\.(Async)?Engine"
    r"|(psycopg2?|sqlite3|asyncpg|pymysql|aiosqlite)\.(connect|create_pool|Connection)|flask_sqlalchemy\.SQLAlchemy"
    r"|(pymongo|motor)\b.*(Client|Database|Collection)|redis\b.*(Redis|from_url)|databases\.Database",
    NETWORK: r"(requests|httpx|aiohttp)\.(get|post|put|patch|delete|head|request|\w*Session|\w*Client)"
    r"|urllib\.request\.urlopen|smtplib\.SMTP\w*|emails\b.*Message|boto3\.(client|resource)|flask_mail\.Mail",
    CLOCK: r"datetime\.(datetime|date)\.(now|utcnow|today)|time\.(time|monotonic|sleep)|(jose\.)?jwt\.(en|de)code",
    FILES: r"open|shutil\.\w+|os\.(remove|unlink|makedirs|listdir|rename)",
    # A password's hash is salted, and slow on purpose.
    RANDOMNESS: r"pwdlib\.PasswordHash(\.recommended)?|passlib\b.*CryptContext|bcrypt\.\w+|secrets\.token_\w+"
    r"|werkzeug\.security\.\w+_password_hash",
}
_FRAMEWORKS = re.compile(
    r"^(?:from|import) (?:fastapi|flask\w*|pydantic\w*|sqlalchemy|sqlmodel|psycopg2?|asyncpg|pymysql|pymongo|motor"
    r"|redis|sqlite3|requests|httpx|aiohttp|smtplib|boto3)\b"
    r"|^class \w*(?:Repository|Repo|Gateway)\((?:\w+\.)?(?:Protocol|ABC)\b",
    re.MULTILINE,
)
_PORT = re.compile(r"(Repository|Repo|Gateway|Client|Store|Dao|DAO|Mailer|Notifier|Sender|Publisher|Service)$")
_UNTYPED = re.compile(r"(^|_)(db|session|conn|connection|cursor|repo|repository|gateway|client|mailer)$")
_open_questions = set()


def is_application(module):
    """Whether the module, or one that it imports, uses a framework or a service. Only their text is looked at."""
    origins = [origin for origin in module.bindings.values() if isinstance(origin, tuple) and origin[0]]
    names = {name for holder, member in origins for name in (holder, f"{holder}.{member}")}
    for path in [module.path, *filter(None, map(module.sources.path_of, names))]:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            if _FRAMEWORKS.search(file.read()):
                return True
    return False


@functools.lru_cache(maxsize=None)
def _imports(home):
    table = {name: ".".join(origin) for (scope, name), origin in home.imports_within.items() if scope is None}
    for node in own_nodes(home.tree):
        for alias in node.names if isinstance(node, ast.Import) else []:
            top = alias.name.split(".")[0]
            table[alias.asname or top] = alias.name if alias.asname else top
    return table


def prefixes(node):
    """The nodes of `a`, `a.b` and `a.b.c` for the last of them. Nothing, unless it starts with a name."""
    if isinstance(node, ast.Attribute):
        before = prefixes(node.value)
        return before and [*before, node]
    return [node] if isinstance(node, ast.Name) else []


def origin(node):
    """A dotted name as its library knows it, whatever it was imported as."""
    parts = [last_name(part) for part in prefixes(node)]
    return ".".join([_imports(node.home).get(parts[0], parts[0]), *parts[1:]]) if parts else ""


def importable(node):
    """`module:Name` for a name that a test could import too."""
    found = node.home.resolve(node)
    if isinstance(found, (*FUNCTIONS, ast.ClassDef)):
        return f"{found.home.name}:{found.name}"
    if found is not None and isinstance(node, ast.Name) and node.id not in _imports(node.home):
        return f"{node.home.name}:{node.id}"
    module, _, name = origin(node).rpartition(".")
    return f"{module or 'builtins'}:{name}" if name else None


def _library_effect(node):
    name = origin(node)
    return next((effect for effect, pattern in _LIBRARIES.items() if re.fullmatch(pattern, name)), None)


def is_model(cls):
    """A Pydantic model or a mapped class, which is built from its fields by name."""
    if not isinstance(cls, ast.ClassDef):
        return False
    has_table = any("__tablename__" in map(last_name, getattr(node, "targets", [])) for node in cls.body)
    return has_table or has_base(cls, "BaseModel", "SQLModel", "DeclarativeBase", "Model")


def unaliased(annotation):
    """The type that an annotation stands for, and what `Annotated` adds to it."""
    extras = []
    for _ in range(6):
        found = annotation and annotation.home.resolve(annotation)
        if isinstance(found, (ast.Subscript, ast.BinOp)):
            annotation = found
        elif isinstance(annotation, ast.Subscript) and last_name(annotation) == "Annotated":
            annotation, *more = getattr(annotation.slice, "elts", [annotation.slice])
            extras += more
    return annotation, extras


def type_effect(annotation):
    """What an object of that type reaches."""
    annotation, _ = unaliased(annotation)
    if annotation is None:
        return None
    found = annotation.home.resolve(annotation)
    if not isinstance(found, ast.ClassDef):
        return _library_effect(annotation)
    return reach(found) or (NETWORK if _PORT.search(found.name) and has_base(found, "Protocol", "ABC") else None)


def param_effect(arg):
    return type_effect(arg.annotation) if arg.annotation else DATABASE if _UNTYPED.search(arg.arg) else None


def arguments(function):
    """Each named parameter with its default."""
    spec = function.args
    positional = spec.posonlyargs + spec.args
    defaults = [None] * (len(positional) - len(spec.defaults)) + spec.defaults
    return [*zip(positional, defaults), *zip(spec.kwonlyargs, spec.kw_defaults)]


@functools.lru_cache(maxsize=None)
def reach(definition):
    """What a function or a class of the project reaches, through whatever it calls. A service comes first."""
    if definition in _open_questions or is_model(definition):
        return None
    _open_questions.add(definition)
    if isinstance(definition, ast.ClassDef):
        methods = [node for cls in lineage(definition) for node in cls.body if isinstance(node, FUNCTIONS)]
        # An object that only reads the clock is still worth building for real.
        effects = {reach(method) for method in methods} & {DATABASE, NETWORK}
    else:
        effects = {param_effect(arg) for arg, _ in arguments(definition)}
        for call in calls_in(definition):
            effects.add(FILES if re.fullmatch("(read|write)_(text|bytes)", last_name(call)) else root_of(call)[1])
    _open_questions.discard(definition)
    return next((effect for effect in _LIBRARIES if effect in effects), None)


def calls_in(function):
    return [node for statement in function.body for node in ast.walk(statement) if isinstance(node, ast.Call)]


@functools.lru_cache(maxsize=None)
def _locals(function):
    stored = {node.id for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {arg.arg for arg, _ in arguments(function)}


def root_of(call):
    """The part of a call's dotted name that a stub would replace, and what that reaches."""
    parts, function = prefixes(call.func), enclosing(call, FUNCTIONS)
    if not parts or (function and parts[0].id in _locals(function)):
        return None, None
    for part in parts:
        found, member = call.home.resolve(part), getattr(part.parent, "attr", "")
        if isinstance(found, ast.Call):
            return part, _made_effect(found)
        if is_model(found) and member in ("query", "objects"):
            return part, DATABASE
        if isinstance(found, ast.ClassDef) and member:
            method = method_of(found, member)
            return call.func, method and is_decorated(method, "staticmethod", "classmethod") and reach(method) or None
        if isinstance(found, (*FUNCTIONS, ast.ClassDef)):
            return part, reach(found)
    return call.func, _library_effect(call.func)


def _made_effect(call):
    """What an object that was made as its module loaded reaches. A moment read then is only a value."""
    made = call.home.resolve(call.func)
    effect = reach(made) if isinstance(made, ast.ClassDef) else _library_effect(call.func)
    effect = effect or (type_effect(made.returns) if isinstance(made, FUNCTIONS) else None)
    return None if effect == CLOCK else effect


def project_files(root, is_wanted, most=400):
    """The files under a folder whose names are wanted, shallowest first, without those of installed packages."""
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(n for n in folders if not re.match(r"\.|(__pycache__|node_modules|v?env|build)$", n))
        found += [os.path.join(folder, name) for name in sorted(files) if is_wanted(name)]
        if len(found) >= most:
            break
    return sorted(found, key=lambda path: path.count(os.sep))
