import { OBJECT, rawOf, STRING } from "./types.ts";

/** A type of the JDK that is made from one text. In `code`, `T` is the type, `%` the quoted text and `<name>` a class. */
interface Native {
  code: string;
  samples: string[];
}

const parsed = (...samples: string[]): Native => ({ code: "T.parse(%)", samples });
const constructed = (...samples: string[]): Native => ({ code: "new T(%)", samples });
const blank: Native = { code: "new T()", samples: [""] };

export const NATIVES: Readonly<Record<string, Native>> = {
  "java.math.BigDecimal": constructed(),
  "java.math.BigInteger": constructed(),
  "java.time.LocalDate": parsed("2024-03-15", "2024-02-29", "2023-12-31", "2024-03-16", "2000-01-01"),
  "java.time.LocalTime": parsed("12:30", "00:00", "23:59:59"),
  "java.time.LocalDateTime": parsed("2024-03-15T12:30", "2024-03-16T08:00", "2023-12-31T23:59:59"),
  "java.time.OffsetDateTime": parsed("2024-03-15T12:30Z", "2023-12-31T23:59+02:00"),
  "java.time.ZonedDateTime": parsed("2024-03-15T12:30Z", "2023-12-31T23:59+02:00"),
  "java.time.Instant": parsed("2024-03-15T12:30:00Z", "2024-03-15T12:31:00Z", "1970-01-01T00:00:00Z"),
  "java.time.Clock": {
    code: "T.fixed(<java.time.Instant>.parse(%), <java.time.ZoneOffset>.UTC)",
    samples: ["2024-03-15T12:30:00Z"],
  },
  "java.time.YearMonth": parsed("2024-02", "2023-12"),
  "java.time.Duration": parsed("PT30S", "PT0S", "PT5M", "PT26H", "PT-1S", "PT0.25S"),
  "java.time.Period": parsed("P1D", "P1Y2M", "P0D"),
  "java.time.ZoneId": { code: "T.of(%)", samples: ["UTC", "Europe/Paris"] },
  "java.time.ZoneOffset": { code: "T.of(%)", samples: ["Z", "+02:00"] },
  "java.util.TimeZone": { code: "T.getTimeZone(%)", samples: ["UTC", "GMT+02:00"] },
  "java.util.Date": { code: "new T(#L)", samples: ["1710505800000", "0", "1710592200000"] },
  "java.util.Random": { code: "new T(#)", samples: ["1", "42"] },
  "java.util.UUID": { code: "T.fromString(%)", samples: ["123e4567-e89b-12d3-a456-426614174000"] },
  "java.util.Locale": { code: "T.forLanguageTag(%)", samples: ["en-US", "de", "fr-FR"] },
  "java.util.Currency": { code: "T.getInstance(%)", samples: ["USD", "EUR", "JPY"] },
  "java.util.regex.Pattern": { code: "T.compile(%)", samples: ["[a-z]+", "\\d+", ","] },
  "java.nio.charset.Charset": { code: "T.forName(%)", samples: ["UTF-8", "US-ASCII", "ISO-8859-1"] },
  "java.net.URI": { code: "T.create(%)", samples: ["https://example.com/docs?page=2#top", "/docs"] },
  "java.io.File": constructed("notes.txt"),
  "java.nio.file.Path": { code: "Ts.get(%)", samples: ["notes.txt"] },
  "java.lang.Class": { code: "", samples: [STRING, "java.lang.Integer", OBJECT, "java.util.List", "int"] },
  "java.io.StringWriter": blank,
  "java.io.ByteArrayOutputStream": blank,
  "java.io.PrintWriter": blank,
  "java.io.PrintStream": blank,
  "java.lang.RuntimeException": constructed("failed"),
  "java.lang.IllegalArgumentException": constructed("bad input"),
  "java.io.IOException": constructed("disk full"),
};

/** Those that `equals` compares by value, and whose text gives them back. */
export const COMPARABLE_NATIVES = Object.keys(NATIVES).filter((type) =>
  /^java\.(?:math|time|net|nio\.charset)\.(?!Clock)|\.(?:UUID|Currency)$/.test(type),
);

/** What is passed where a more general type is asked for. */
export const STAND_INS: Readonly<Record<string, string[]>> = {
  "java.io.Writer": ["java.io.StringWriter"],
  "java.io.OutputStream": ["java.io.ByteArrayOutputStream"],
  "java.lang.Throwable": ["java.lang.RuntimeException", "java.io.IOException"],
  "java.lang.Exception": ["java.lang.RuntimeException", "java.io.IOException"],
};

/** The types that are given as a text, and how: `%` is the text, `@` its bytes, and `<name>` a class. */
export const FROM_TEXT: Readonly<Record<string, string>> = {
  [STRING]: "%",
  "java.lang.CharSequence": "%",
  "java.lang.Comparable": "%",
  "char[]": "%.toCharArray()",
  "byte[]": "@",
  "java.lang.StringBuilder": "new <java.lang.StringBuilder>(%)",
  "java.lang.Appendable": "new <java.lang.StringBuilder>(%)",
  "java.lang.StringBuffer": "new <java.lang.StringBuffer>(%)",
  "java.io.Reader": "new <java.io.StringReader>(%)",
  "java.io.StringReader": "new <java.io.StringReader>(%)",
  "java.io.BufferedReader": "new <java.io.BufferedReader>(new <java.io.StringReader>(%))",
  "java.io.InputStream": "new <java.io.ByteArrayInputStream>(@)",
  "java.io.ByteArrayInputStream": "new <java.io.ByteArrayInputStream>(@)",
  "java.nio.ByteBuffer": "<java.nio.ByteBuffer>.wrap(@)",
};

const CONTAINERS: Readonly<Record<string, string>> = {
  ArrayList: "Iterable Collection List ArrayList Iterator Stream",
  LinkedHashSet: "Set HashSet LinkedHashSet",
  TreeSet: "SortedSet NavigableSet TreeSet",
  LinkedList: "Queue Deque LinkedList",
  LinkedHashMap: "Map HashMap LinkedHashMap",
  TreeMap: "SortedMap NavigableMap TreeMap",
};

/** The class of java.util that stands for a type of collection or map. */
export function containerFor(type: string): string | undefined {
  const name = /^java\.(?:util|lang|util\.stream)\.(\w+)$/.exec(rawOf(type))?.[1] ?? "";
  return Object.keys(CONTAINERS).find((container) => CONTAINERS[container]?.split(" ").includes(name));
}
