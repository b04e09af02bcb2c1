package testloop.probe;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the classes of one source file, and those that calls of them need. It initialises none, so no code runs. */
public final class Describe {
  private static final int DEEPEST = 4;
  private static final int MOST_TYPES = 250;
  private static final int MOST_SCANNED = 1500;
  private static final int MOST_SUBTYPES = 5;

  private final ClassLoader loader;
  private final Sight sight;
  private final Json request;
  private final Json types = new Json();
  private List<Class<?>> project;
  private Map<String, Ty> next = new LinkedHashMap<>();

  private Describe(Json request) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String path : request.<String>list("paths")) urls.add(Path.of(path).toUri().toURL());
    this.request = request;
    loader = new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
    sight = new Sight(request.text("package"));
  }

  public static void main(String[] args) throws Exception {
    System.out.println(Json.print(new Describe((Json) Json.parse(Files.readString(Path.of(args[0])))).all()));
  }

  private Json all() throws ClassNotFoundException {
    List<String> own = new ArrayList<>();
    for (String name : request.<String>list("classes")) {
      Ty type = Ty.usual(Class.forName(name, false, loader));
      own.add(mention(type));
    }
    int most = request.is("isApplication") ? 3 * MOST_TYPES : MOST_TYPES;
    for (int depth = 0; depth <= DEEPEST; depth++) {
      Map<String, Ty> level = next;
      next = new LinkedHashMap<>();
      for (Map.Entry<String, Ty> entry : level.entrySet()) {
        if (types.containsKey(entry.getKey()) || types.size() >= most) continue;
        try {
          types.with(entry.getKey(), describe(entry.getValue(), depth == 0));
        } catch (LinkageError | TypeNotPresentException missing) {
          // A class that needs an absent, optional dependency is of no use to a test either.
          if (depth == 0) throw missing;
        }
      }
    }
    Json all = Json.of("own", own, "types", types);
    return request.is("isApplication") ? all.with("advice", advice()).with("failures", failures()) : all;
  }

  /** The classes that turn a controller's exceptions into responses, as far as a test can make them. */
  private List<String> advice() {
    List<String> names = new ArrayList<>();
    for (Class<?> type : request.is("hasRoutes") ? project() : List.<Class<?>>of()) {
      Json marks = Annotations.of(type);
      boolean isAdvice = marks.containsKey("ControllerAdvice") || marks.containsKey("RestControllerAdvice");
      if (isAdvice && canMake(type)) names.add(type.getName());
    }
    return names;
  }

  /** Of the exceptions that the source catches, those that a stub can throw. */
  private List<Json> failures() {
    List<Json> found = new ArrayList<>();
    for (String name : request.<String>list("caught")) {
      try {
        Class<?> type = Class.forName(name, false, loader);
        if (!Exception.class.isAssignableFrom(type) || !canMake(type, String.class) && !canMake(type)) continue;
        found.add(Json.of("type", name, "takesText", canMake(type, String.class))
            .with("isChecked", !RuntimeException.class.isAssignableFrom(type)));
      } catch (ClassNotFoundException | LinkageError otherPackage) {
        continue;
      }
    }
    return found;
  }

  private boolean canMake(Class<?> type, Class<?>... params) {
    try {
      return sight.sees(type) && !Modifier.isAbstract(type.getModifiers()) && sight.sees(type.getDeclaredConstructor(params));
    } catch (NoSuchMethodException none) {
      return false;
    }
  }

  /** What injection and data binding go by. */
  private void addFields(Ty type, Json info) {
    List<Json> fields = new ArrayList<>();
    for (Class<?> at = type.raw; at != null && !Sight.isJdk(at); at = at.getSuperclass()) {
      for (Field field : at.getDeclaredFields()) {
        if (Sight.isStatic(field) || field.isSynthetic()) continue;
        Ty held = type.resolve(field.getGenericType());
        fields.add(Json.of("name", field.getName(), "owner", at.getName(), "marks", Annotations.of(field))
            .with("type", sight.sees(held) ? mention(held) : held.toString()));
      }
    }
    info.with("fields", fields).with("marks", Annotations.of(type.raw));
    info.with("isFinal", Modifier.isFinal(type.raw.getModifiers()));
  }

  private String mention(Ty type) {
    for (Ty arg : type.args) mention(arg.plain());
    String name = type.toString();
    if (!type.raw.isArray() && !type.raw.isPrimitive()) next.putIfAbsent(name, type);
    return name;
  }

  private Json describe(Ty type, boolean isOwn) {
    if (!sight.sees(type)) return null;
    Class<?> raw = type.raw;
    Json info = Json.of("constants", constantsOf(type), "isEnum", raw.isEnum());
    Method lambda = sight.lambdaOf(type);
    if (lambda != null && !isSealed(raw)) info.with("lambda", member(type, lambda, List.of()));
    List<Json> members = new ArrayList<>();
    List<String> subtypes = new ArrayList<>();
    if (!Sight.isJdk(raw)) {
      addMembers(type, members);
      if (request.is("isApplication")) addFields(type, info);
      if (Modifier.isAbstract(raw.getModifiers()) && !raw.isEnum()) subtypes = subtypesOf(type);
      if (isOwn) for (Class<?> above : raw.getInterfaces()) if (!Sight.isJdk(above)) mention(type.as(above));
    }
    return info.with("members", members).with("subtypes", subtypes);
  }

  private static boolean isSealed(Class<?> raw) {
    try {
      return (Boolean) Class.class.getMethod("isSealed").invoke(raw);
    } catch (ReflectiveOperationException beforeJava17) {
      return false;
    }
  }

  private List<String> constantsOf(Ty type) {
    List<String> names = new ArrayList<>();
    if (Sight.isJdk(type.raw) && !type.raw.isEnum()) return names;
    for (Field field : type.raw.getDeclaredFields()) {
      boolean isConstant = Sight.isStatic(field) && Modifier.isFinal(field.getModifiers());
      if (isConstant && sight.sees(field) && type.accepts(type.resolve(field.getGenericType()))) {
        names.add(field.getName());
      }
    }
    return names;
  }

  private void addMembers(Ty type, List<Json> members) {
    Class<?> raw = type.raw;
    boolean needsOuter = raw.isMemberClass() && !Modifier.isStatic(raw.getModifiers());
    List<Executable> all = new ArrayList<>();
    if (!Modifier.isAbstract(raw.getModifiers()) && !needsOuter) {
      all.addAll(Arrays.asList(raw.getDeclaredConstructors()));
    }
    all.removeIf(one -> !sight.sees(one));
    all.sort(Comparator.comparing(Executable::getParameterCount).thenComparing(Executable::toString));
    all.addAll(sight.methodsOf(type));
    for (Executable one : all) {
      boolean isInheritedStatic = Sight.isStatic(one) && one.getDeclaringClass() != raw;
      if (!Sight.isJdk(one.getDeclaringClass()) && !isInheritedStatic) members.add(member(type, one, all));
    }
  }

  private Json member(Ty type, Executable one, List<Executable> peers) {
    boolean isNew = one instanceof Constructor;
    Ty scope = Sight.isStatic(one) ? Ty.OBJECT : type;
    Ty returns = isNew ? type : scope.resolve(((Method) one).getGenericReturnType());
    List<String> params = new ArrayList<>();
    for (Type param : one.getGenericParameterTypes()) params.add(mention(scope.resolve(param)));
    boolean isChecked = false;
    for (Class<?> thrown : one.getExceptionTypes()) {
      isChecked |= !RuntimeException.class.isAssignableFrom(thrown) && !Error.class.isAssignableFrom(thrown);
    }
    Json member = Json.of("kind", isNew ? "constructor" : Sight.isStatic(one) ? "static" : "method")
        .with("owner", one.getDeclaringClass().getName())
        .with("name", isNew ? type.raw.getSimpleName() : one.getName())
        .with("params", params)
        .with("erased", Stream.of(one.getParameterTypes()).map(Class::getTypeName).collect(Collectors.toList()))
        .with("returns", sight.sees(returns) ? mention(returns) : "java.lang.Object")
        .with("isVarargs", one.isVarArgs())
        .with("isChecked", isChecked)
        .with("isGeneric", one.getTypeParameters().length > 0)
        .with("isPublic", Modifier.isPublic(one.getModifiers()))
        .with("isDeprecated", one.isAnnotationPresent(Deprecated.class));
    if (request.is("isApplication")) {
      member.with("thrown", Stream.of(one.getExceptionTypes()).map(Class::getName).collect(Collectors.toList()));
    }
    if (request.is("isApplication") && request.list("classes").contains(type.raw.getName())) {
      member.with("marks", Annotations.of(one));
      member.with("paramMarks", Stream.of(one.getParameters()).map(Annotations::of).collect(Collectors.toList()));
    }
    return withRivals(member, one, peers);
  }

  /** The places at which an argument needs a cast, or another overload would take the call. */
  private static Json withRivals(Json member, Executable one, List<Executable> peers) {
    List<Integer> contested = new ArrayList<>();
    List<Integer> narrower = new ArrayList<>();
    Class<?>[] ours = one.getParameterTypes();
    for (Executable peer : peers) {
      if (peer == one || !peer.getName().equals(one.getName())) continue;
      member.with("isOverloaded", true);
      Class<?>[] theirs = peer.getParameterTypes();
      for (int at = 0; at < ours.length && theirs.length == ours.length; at++) {
        if (ours[at] == theirs[at] || ours[at].isPrimitive()) continue;
        if (!theirs[at].isPrimitive()) contested.add(at);
        if (ours[at].isAssignableFrom(Literals.boxed(theirs[at]))) narrower.add(at);
      }
    }
    return member.with("contested", contested).with("narrower", narrower);
  }

  private List<String> subtypesOf(Ty type) {
    List<String> found = new ArrayList<>();
    for (Class<?> candidate : project()) {
      try {
        if (found.size() == MOST_SUBTYPES || !type.raw.isAssignableFrom(candidate)) continue;
        boolean isConcrete = candidate.isEnum() || !Modifier.isAbstract(candidate.getModifiers());
        Ty usual = Ty.usual(candidate);
        if (isConcrete && sight.sees(candidate) && type.accepts(usual)) found.add(mention(usual));
      } catch (LinkageError | TypeNotPresentException missing) {
        continue;
      }
    }
    return found;
  }

  /** The module's classes, those nearest to the source first. */
  private List<Class<?>> project() {
    if (project != null) return project;
    project = new ArrayList<>();
    Path root = Path.of(request.<String>list("paths").get(0));
    List<String> own = request.list("classes");
    try (Stream<Path> files = Files.walk(root)) {
      files
          .map(file -> root.relativize(file).toString().replace(java.io.File.separatorChar, '.'))
          .filter(name -> name.endsWith(".class"))
          .map(name -> name.substring(0, name.length() - ".class".length()))
          .sorted(Comparator.comparing((String name) -> !own.contains(name))
              .thenComparing(name -> !name.startsWith(request.text("package")))
              .thenComparing(Comparator.naturalOrder()))
          .limit(MOST_SCANNED)
          .forEach(this::scan);
    } catch (IOException unreadable) {
      throw new java.io.UncheckedIOException(unreadable);
    }
    return project;
  }

  private void scan(String name) {
    try {
      project.add(Class.forName(name, false, loader));
    } catch (ClassNotFoundException | LinkageError missing) {
      return;
    }
  }
}
