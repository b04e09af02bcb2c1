package testloop.probe;

import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.regex.Pattern;

/** Tells the exceptions that code throws on purpose from those that befall it. */
final class Errors {
  private static final List<Class<?>> ACCIDENTS = List.of(
      NullPointerException.class, IndexOutOfBoundsException.class, ArithmeticException.class, ClassCastException.class,
      NegativeArraySizeException.class, ArrayStoreException.class, ConcurrentModificationException.class);
  /** How the JVM words what it throws itself. The wording of these changes between versions. */
  private static final Pattern JVM_WORDS = Pattern.compile(
      "Cannot (?:invoke|read|load|store|assign|throw|enter) .*because|out of bounds for length|/ by zero|"
          + "cannot be cast to|For input string|^-?\\d+$|No enum constant");

  private Errors() {}

  /** `documented` are the simple names of the exceptions that the method says it throws. */
  static boolean isCrash(Throwable thrown, List<String> documented) {
    if (thrown instanceof VirtualMachineError || thrown instanceof LinkageError) return true;
    if (thrown instanceof AssertionError) return true;
    for (Class<?> type =
        thrown.getClass(); type != RuntimeException.class && type != null; type = type.getSuperclass()) {
      if (documented.contains(type.getSimpleName())) return false;
    }
    if (ACCIDENTS.stream().noneMatch(type -> type.isInstance(thrown))) return false;
    String origin = originOf(thrown);
    if (origin.equals("java.util.Objects")) return false;
    if (isJdk(origin) || thrown instanceof ArrayStoreException) return true;
    return thrown.getMessage() == null
        ? thrown instanceof NullPointerException : JVM_WORDS.matcher(thrown.getMessage()).find();
  }

  static String describe(Throwable thrown) {
    String message = thrown.getMessage() == null ? "" : ": " + thrown.getMessage().replaceAll("\\s+", " ");
    return thrown.getClass().getSimpleName() + message.substring(0, Math.min(200, message.length()));
  }

  static Json valueOf(Throwable thrown, Sight sight) {
    Class<?> type = thrown.getClass();
    while (!sight.sees(type)) type = type.getSuperclass();
    List<Object> fields = new ArrayList<>();
    fields.add(List.of("name", Literals.text(type.getSimpleName()).with("as", type.getName())));
    Json message = isOwnMessage(thrown) ? Literals.text(thrown.getMessage()) : null;
    if (message != null) fields.add(List.of("message", message));
    return Json.of("t", "record", "fields", fields);
  }

  private static boolean isOwnMessage(Throwable thrown) {
    String message = thrown.getMessage();
    if (message == null || JVM_WORDS.matcher(message).find()) return false;
    Throwable cause = thrown.getCause();
    boolean quotesCause = cause != null && cause.getMessage() != null && message.contains(cause.getMessage());
    if (quotesCause && isJdk(originOf(cause))) return false;
    String origin = originOf(thrown);
    return !isJdk(origin) || origin.equals("java.util.Objects") && thrown instanceof NullPointerException;
  }

  /** The class that threw it. */
  private static String originOf(Throwable thrown) {
    StackTraceElement[] frames = thrown.getStackTrace();
    return frames.length == 0 ? "" : frames[0].getClassName();
  }

  private static boolean isJdk(String name) {
    return name.startsWith("java.") || name.startsWith("jdk.") || name.startsWith("sun.")
        || name.startsWith("testloop.runtime.");
  }
}
