import { type Adviser, addImport, type Correction, homesByName, type Page, wordsIn } from "../../model/advice.ts";

const HOMES = homesByName(`
  java.util ArrayDeque ArrayList Arrays Base64 BitSet Calendar Collection Collections Comparator Currency Date Deque
  java.util EnumMap EnumSet HashMap HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List ListIterator Locale Map
  java.util NavigableMap NavigableSet NoSuchElementException Objects Optional OptionalDouble OptionalInt OptionalLong
  java.util PriorityQueue Properties Queue Random Scanner Set SortedMap SortedSet Stack StringJoiner TreeMap TreeSet UUID
  java.util.concurrent Callable CompletableFuture ConcurrentHashMap ConcurrentMap CopyOnWriteArrayList CountDownLatch
  java.util.concurrent ExecutionException Executor ExecutorService Executors Future TimeUnit TimeoutException
  java.util.concurrent.atomic AtomicBoolean AtomicInteger AtomicLong AtomicReference
  java.util.concurrent.locks Lock ReentrantLock
  java.util.function BiConsumer BiFunction BinaryOperator Consumer Function Predicate Supplier UnaryOperator
  java.util.regex Matcher Pattern
  java.util.stream Collector Collectors DoubleStream IntStream LongStream Stream
  java.io BufferedReader BufferedWriter ByteArrayInputStream ByteArrayOutputStream Closeable File FileNotFoundException
  java.io IOException InputStream InputStreamReader OutputStream PrintStream PrintWriter Reader Serializable StringReader
  java.io StringWriter UncheckedIOException Writer
  java.math BigDecimal BigInteger MathContext RoundingMode
  java.net URI URL URLDecoder URLEncoder
  java.nio ByteBuffer
  java.nio.charset Charset StandardCharsets
  java.nio.file Files Path Paths
  java.sql Connection PreparedStatement ResultSet SQLException Timestamp
  java.text DecimalFormat MessageFormat NumberFormat ParseException SimpleDateFormat
  java.time Clock DayOfWeek Duration Instant LocalDate LocalDateTime LocalTime Month OffsetDateTime Period Year YearMonth
  java.time ZoneId ZoneOffset ZonedDateTime
  java.time.format DateTimeFormatter DateTimeParseException
  java.time.temporal ChronoUnit`);

export const adviser: Adviser = {
  standardImports: (name, page) => (HOMES.get(name) ?? []).map((home) => add(page, `${home}.${name}`)),
  importFrom,
  globals: wordsIn(`Boolean Character Double Exception IllegalArgumentException IllegalStateException Integer Long Math
    Object Override RuntimeException String StringBuilder System Thread`),
  members: wordsIn(`add addAll append charAt clear collect compareTo contains containsKey endsWith entrySet equals
    equalsIgnoreCase filter forEach format get getOrDefault hashCode indexOf isBlank isEmpty isPresent iterator keySet
    length map orElse parseInt println put remove replace size split startsWith stream strip substring toCharArray toList
    toLowerCase toString toUpperCase trim valueOf values`),
};

function packageOf({ outline }: Page): string | undefined {
  return outline.root.children.find(({ type }) => type === "package_declaration")?.children.at(-1)?.text;
}

function add(page: Page, path: string): Correction {
  const last = page.outline.root.children.findLast(({ type }) => /^(?:package|import)_declaration$/.test(type));
  return addImport(page, last?.endLine ?? 0, `import ${path};`);
}

async function importFrom(name: string, page: Page, module: Page): Promise<Correction | undefined> {
  const home = module.outline.exports.has(name) ? packageOf(module) : undefined;
  return home && home !== packageOf(page) ? add(page, `${home}.${name}`) : undefined;
}
