package testloop.runtime;

import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The methods of the JDK that no test should reach, as `package/Class.method(parameters)`. The first match counts. */
enum Hazard {
  EXIT(Kind.EFFECT, "ends the process", "java/lang/(System\\.exit|Runtime\\.(exit|halt))\\("),
  PROCESS(
      Kind.EFFECT,
      "starts or signals a process",
      "java/lang/(Runtime\\.exec|ProcessBuilder\\.start|ProcessHandle\\.)|java/awt/(Desktop|Robot)\\.|sun/misc/Signal\\."),
  NATIVE(Kind.EFFECT, "loads native code", "java/lang/((System|Runtime)\\.load|foreign/Linker\\.)"),
  NETWORK(
      Kind.EFFECT,
      "uses the network",
      "java/net/(\\w*Socket\\.|URL\\.(openConnection|getContent)|\\w*URLConnection\\.(connect|get(In|Out)putStream)"
          + "|Inet\\d?Address\\.(get(All)?ByName|getLocalHost|get\\w*HostName|isReachable)|NetworkInterface\\."
          + "|InetSocketAddress\\.<init>\\(Ljava/lang/String|http/HttpClient\\.)"
          + "|java/nio/channels/(\\w*(Socket|Datagram)Channel|Selector)\\.open|javax/net/(ssl/)?\\w*Factory\\.create"
          + "|java/sql/DriverManager\\.getConnection|javax/naming/(\\w+/)?Initial|java/rmi/(Naming|registry/|server/)"
          + "|com/sun/net/httpserver/Https?Server\\.|javax/management/remote/\\w*Factory"),
  WRITE(
      Kind.EFFECT,
      "changes files",
      "java/io/(File\\.(delete|mkdir|create|renameTo|set)|(FileOutputStream|FileWriter|RandomAccessFile)\\.<init>)"
          + "|java/(io/Print(Stream|Writer)|util/Formatter)\\.<init>\\(Ljava/(io/File|lang/String);"
          + "|java/nio/file/Files\\.(write|create|delete|move|copy|set|new(OutputStream|BufferedWriter|ByteChannel)|getFileAttributeView)"
          + "|java/nio/(channels/\\w*FileChannel\\.open|file/(FileSystems\\.new|spi/FileSystemProvider\\.))"
          + "|java/util/(logging/(File|Socket)Handler\\.<init>|prefs/)|javax/imageio/ImageIO\\.write\\(.*Ljava/io/File;"
          + "|javax/(xml/transform/stream/StreamResult\\.<init>\\(Ljava/(io/File|lang/String);|imageio/stream/File)"),
  FETCH(Kind.READ, "reads files or the network", "java/net/URL\\.openStream|javax/xml/parsers/\\w+\\.parse\\(Ljava/lang/String;"),
  READ(
      Kind.READ,
      "reads files",
      "java/io/(File\\.(exists|is(File|Directory|Hidden)|can|length|lastModified|list|get\\w*Space)|File(InputStream|Reader)\\.<init>)"
          + "|java/nio/file/(Files\\.|Path\\.(toRealPath|register))|java/util/(zip/Zip|jar/Jar)File\\.<init>"
          + "|(java/util/Scanner|javax/[\\w/]+)\\.[\\w<>]+\\(Ljava/(io/File|nio/file/Path);"),
  SETTINGS(
      Kind.LASTING,
      "changes the settings of the JVM",
      "java/lang/(System\\.(set|clearProperty)|Runtime\\.addShutdownHook|Thread\\.(setDefault|interrupt\\())"
          + "|java/(util/(Locale|TimeZone)|net/\\w+)\\.setDefault|java/security/Security\\.(set|add|insert|remove)"),
  THREAD(
      Kind.LASTING,
      "starts a thread",
      "java/lang/Thread(\\$Builder[\\w$]*)?\\.start|java/util/(Timer\\.<init>|concurrent/(Executors\\.new"
          + "|(\\w*Executor(Service)?|ForkJoinPool|\\w*CompletionService)\\.(execute|submit|invoke|schedule|prestart)"
          + "|CompletableFuture\\.(\\w+Async|\\w+Timeout)|CompletionStage\\.\\w+Async))"),
  SLEEP(
      Kind.WAIT,
      "sleeps or waits for another thread",
      "java/lang/(Thread\\.sleep|Object\\.wait)\\(|java/util/concurrent/(TimeUnit\\.(sleep|timed)|locks/(LockSupport\\.park|Condition\\.await))"),
  CLOCK(
      Kind.VOLATILE,
      "the clock",
      "java/lang/System\\.(currentTimeMillis|nanoTime)|java/time/[\\w/]+\\.(now|dateNow)\\((?!Ljava/time/Clock)"
          + "|java/time/(Clock|InstantSource)\\.(system|tick[A-Z])|java/util/(Date\\.<init>\\(\\)|\\w*Calendar\\.getInstance"
          + "|GregorianCalendar\\.<init>\\((?!I))"),
  RANDOM(
      Kind.VOLATILE,
      "randomness",
      "java/lang/(Strict)?Math\\.random|java/util/((Splittable)?Random\\.<init>\\(\\)|UUID\\.randomUUID|random/\\w+\\.(of|getDefault|create)"
          + "|Collections\\.shuffle\\(Ljava/util/List;\\)|concurrent/ThreadLocalRandom\\.)|java/security/(SecureRandom\\.|KeyPairGenerator\\.gen)"
          + "|javax/crypto/KeyGenerator\\.gen"),
  PROPERTY(Kind.VOLATILE, "a system property", "java/lang/(System\\.getPropert|Integer\\.getInteger|Long\\.getLong|Boolean\\.getBoolean)"),
  ENVIRONMENT(
      Kind.VOLATILE,
      "the environment",
      "java/lang/(System\\.(getenv|console)|Runtime\\.(availableProcessors|\\w+Memory|version)|management/"
          + "|Thread\\.(getId|threadId|getName))"
          + "|java/(util/TimeZone\\.getDefault|time/ZoneId\\.systemDefault|io/File\\.get(Absolute|Canonical)|nio/file/Path\\.toAbsolute)");

  enum Kind {
    EFFECT,
    /** Allowed while a class loads, which is when libraries read their settings and tables. */
    READ,
    /** Stays inside the process, but outlasts the test. Also allowed while a class loads. */
    LASTING,
    WAIT,
    VOLATILE
  }

  static final Hazard[] ALL = values();
  private static final Map<String, Optional<Hazard>> known = new ConcurrentHashMap<>();

  final Kind kind;
  final String detail;
  private final Pattern methods;

  Hazard(Kind kind, String detail, String methods) {
    this.kind = kind;
    this.detail = detail;
    this.methods = Pattern.compile(methods);
  }

  static Hazard of(String method) {
    if (!method.startsWith("java") && !method.startsWith("sun/") && !method.startsWith("com/sun/")) return null;
    return known.computeIfAbsent(method, one -> Optional.ofNullable(find(one))).orElse(null);
  }

  private static Hazard find(String method) {
    for (Hazard hazard : ALL) if (hazard.methods.matcher(method).lookingAt()) return hazard;
    return null;
  }

  static Hazard of(Executable method) {
    Class<?> owner = method.getDeclaringClass();
    if (owner.getClassLoader() instanceof Loader) return null;
    String name = method instanceof java.lang.reflect.Method ? method.getName() : "<init>";
    String parameters =
        Arrays.stream(method.getParameterTypes())
            .map(type -> type == int.class ? "I" : "L" + type.getName().replace('.', '/') + ";")
            .collect(Collectors.joining());
    return of(owner.getName().replace('.', '/') + "." + name + "(" + parameters + ")");
  }
}
