package testloop.runtime;

/** What the instrumented source file calls. */
public final class Hooks {
  private Hooks() {}

  /** A statement. Its mutant skips it. */
  public static boolean run(int point) {
    Run.lastPoint = point;
    return !Run.reach(point);
  }

  /** A condition: `point` when true and the next when false. Its mutants take the other way. */
  public static boolean test(int point, boolean value) {
    return value != Run.reach(value ? point : point + 1);
  }

  /** The subject of an `instanceof` that binds a name, whose scope a call around the whole would end. */
  public static <T> T is(int point, T value, Class<?> type) {
    Run.reach(type.isInstance(value) ? point : point + 1);
    return value;
  }

  /** Whether a method is to return null in place of its result. */
  public static boolean forgets(int point) {
    return Run.reach(point);
  }

  public static boolean result(int point, boolean value) {
    return value != Run.reach(point);
  }

  public static int result(int point, int value) {
    return value != 0 && Run.reach(point) ? 0 : value;
  }

  public static long result(int point, long value) {
    return value != 0 && Run.reach(point) ? 0 : value;
  }

  public static float result(int point, float value) {
    return value != 0 && Run.reach(point) ? 0 : value;
  }

  public static double result(int point, double value) {
    return value != 0 && Run.reach(point) ? 0 : value;
  }

  /** The outcome of a comparison. Its mutant moves the boundary, which matters where the two are equal. */
  private static boolean decide(int point, String op, boolean less, boolean equal, boolean greater) {
    char sign = op.charAt(0);
    if (sign == '=' || sign == '!') return equal == (sign == '=');
    if (equal) return (op.length() == 2) != Run.reach(point);
    return sign == '<' ? less : greater;
  }

  public static boolean compareLong(int point, String op, long a, long b) {
    if (Run.wantsHints) Hints.compared(a, b);
    return decide(point, op, a < b, a == b, a > b);
  }

  public static boolean compareChar(int point, String op, long a, long b) {
    if (Run.wantsHints) Hints.compared((char) a, (char) b);
    return decide(point, op, a < b, a == b, a > b);
  }

  public static boolean compareDouble(int point, String op, double a, double b) {
    if (Run.wantsHints) Hints.compared(a, b);
    return decide(point, op, a < b, a == b, a > b);
  }

  /** Arithmetic, whose mutant uses the opposite operator. `op` is its first character, or `u` for `>>>`. */
  public static int computeInt(int point, char op, int a, int b) {
    int result = apply(op, a, b);
    int other = op == '*' && b == 0 ? a : apply(opposite(op), a, b);
    return result != other && Run.reach(point) ? other : result;
  }

  public static long computeLong(int point, char op, long a, long b) {
    long result = apply(op, a, b);
    long other = op == '*' && b == 0 ? a : apply(opposite(op), a, b);
    return result != other && Run.reach(point) ? other : result;
  }

  /** A double has room enough that rounding its result gives what float arithmetic would. */
  public static float computeFloat(int point, char op, float a, float b) {
    return (float) computeDouble(point, op, a, b);
  }

  public static double computeDouble(int point, char op, double a, double b) {
    double result = apply(op, a, b);
    double other = apply(opposite(op), a, b);
    return Double.compare(result, other) != 0 && Run.reach(point) ? other : result;
  }

  private static char opposite(char op) {
    return "-+/**|&&><<".charAt("+-*/%&|^<>u".indexOf(op));
  }

  private static int apply(char op, int a, int b) {
    if (op == 'u') return a >>> b;
    return (int) apply(op, (long) a, op == '<' || op == '>' ? b & 31 : b);
  }

  private static long apply(char op, long a, long b) {
    switch (op) {
      case '+': return a + b;
      case '-': return a - b;
      case '*': return a * b;
      case '/': return a / b;
      case '%': return a % b;
      case '&': return a & b;
      case '|': return a | b;
      case '^': return a ^ b;
      case '<': return a << b;
      case '>': return a >> b;
      default: return a >>> b;
    }
  }

  private static double apply(char op, double a, double b) {
    switch (op) {
      case '+': return a + b;
      case '-': return a - b;
      case '*': return a * b;
      case '/': return a / b;
      default: return a % b;
    }
  }

  public static int switchInt(int selector, int... labels) {
    for (int i = 0; i < labels.length && Run.wantsHints; i++) Hints.compared(selector, labels[i]);
    return selector;
  }

  public static int switchChar(int selector, int... labels) {
    for (int i = 0; i < labels.length && Run.wantsHints; i++) Hints.compared((char) selector, (char) labels[i]);
    return selector;
  }

  public static String switchString(String selector, String... labels) {
    for (int i = 0; i < labels.length && Run.wantsHints; i++) Hints.compared(selector, labels[i]);
    return selector;
  }
}
