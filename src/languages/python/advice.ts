import { relative, sep } from "node:path";
import { type Adviser, addImport, type Correction, homesByName, type Page, wordsIn } from "../../model/advice.ts";
import { importRootOf } from "./projects/files.ts";

const MODULES = new Set(
  wordsIn(`abc argparse array ast asyncio atexit base64 binascii bisect calendar cmath codecs collections configparser
    contextlib copy csv ctypes dataclasses datetime decimal difflib email enum errno fnmatch fractions functools gc getpass
    glob gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json keyword locale logging math
    mimetypes multiprocessing numbers operator os pathlib pickle platform pprint queue random re secrets select shlex shutil
    signal socket sqlite3 ssl stat statistics string struct subprocess sys tarfile tempfile textwrap threading time timeit
    tomllib traceback types typing unicodedata unittest urllib uuid warnings weakref zipfile zlib zoneinfo`),
);
const HOMES = homesByName(`
  abc ABC abstractmethod
  bisect bisect_left bisect_right insort
  collections ChainMap Counter OrderedDict defaultdict deque namedtuple
  collections.abc Awaitable Callable Generator Iterable Iterator Mapping Sequence
  contextlib ExitStack asynccontextmanager contextmanager suppress
  copy copy deepcopy
  dataclasses asdict dataclass field
  datetime date datetime timedelta timezone
  decimal Decimal InvalidOperation ROUND_HALF_UP
  enum Enum IntEnum auto
  fractions Fraction
  functools cache cached_property lru_cache partial reduce total_ordering wraps
  heapq heapify heappop heappush
  io BytesIO StringIO
  itertools accumulate chain combinations cycle groupby islice permutations product zip_longest
  math ceil floor gcd inf isclose pi sqrt
  operator attrgetter itemgetter
  pathlib Path PurePath
  statistics mean median
  time sleep
  typing Any ClassVar Dict Final Generic List Literal NamedTuple Optional Protocol Set TYPE_CHECKING Tuple Type TypeVar
  typing TypedDict Union cast overload
  unittest.mock MagicMock Mock patch
  urllib.parse parse_qs quote unquote urlencode urljoin urlparse
  uuid UUID uuid4`);

export const adviser: Adviser = {
  corrections,
  standardImports: (name, page) => [
    ...(MODULES.has(name) ? [add(page, `import ${name}`)] : []),
    ...(HOMES.get(name) ?? []).map((home) => add(page, `from ${home} import ${name}`)),
  ],
  importFrom,
  globals: wordsIn(`abs all any bool bytes callable chr dict divmod enumerate filter float frozenset getattr hasattr int
    isinstance iter len list map max min next open ord print range repr reversed round set setattr sorted str sum super
    tuple type zip True False None Exception IndexError KeyError NotImplementedError RuntimeError TypeError ValueError`),
};

/** The interpreter's guesses at a syntax error that no single token mends. */
function corrections(message: string, page: Page, line: number): Correction[] {
  const text = page.lines[line - 1] ?? "";
  if (message.includes("Missing parentheses in call to 'print'")) {
    const [start, end] = [text.indexOf("print "), text.trimEnd().length];
    const call = `print(${text.slice(start + "print ".length, end)})`;
    const edit = { start: page.offsetOf(line, start), end: page.offsetOf(line, end), text: call };
    return start < 0 ? [] : [{ edit, says: `Write \`${call}\`, as Python suggests.` }];
  }
  if (!/^.*SyntaxError: .*Maybe you meant '=='/m.test(message)) return [];
  return [...text.matchAll(/(?<![-+*/%&|^<>=!:])=(?!=)/g)].map(({ index }) => {
    const start = page.offsetOf(line, index);
    return { edit: { start, end: start + 1, text: "==" }, says: "Write `==` in place of `=`, as Python suggests." };
  });
}

/** Below the imports that open the file, else below its docstring or its first comments. */
function add(page: Page, statement: string): Correction {
  const { children } = page.outline.root;
  const body = children.findIndex(
    ({ type, text }, at) => !type.includes("import") && !(at === 0 && /^[ru]?["']/i.test(text)),
  );
  const opening = body < 0 ? children : children.slice(0, body);
  return addImport(page, opening.at(-1)?.endLine ?? (children[0]?.line ?? 1) - 1, statement);
}

async function importFrom(name: string, page: Page, module: Page): Promise<Correction | undefined> {
  const path = relative(await importRootOf(module.path), module.path).replace(/(?:.__init__)?\.py$/, "");
  const names = path.split(sep);
  if (module.outline.exports.has(name)) return add(page, `from ${names.join(".")} import ${name}`);
  if (names.pop() !== name) return undefined;
  return add(page, names.length > 0 ? `from ${names.join(".")} import ${name}` : `import ${name}`);
}
