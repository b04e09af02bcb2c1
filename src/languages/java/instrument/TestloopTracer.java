/** Appended to a traced source file, which must stand alone at any language level, whatever it imports. */
final class TestloopTracer {
  private static final java.util.BitSet SEEN = new java.util.BitSet();

  private TestloopTracer() {}

  static synchronized boolean run(int point) {
    if (SEEN.get(point)) return true;
    SEEN.set(point);
    try {
      java.io.FileWriter file = new java.io.FileWriter("HITS_FILE", true);
      file.write(point + "\n");
      file.close();
    } catch (java.io.IOException lost) {
      SEEN.clear(point);
    }
    return true;
  }

  static boolean test(int point, boolean value) {
    run(value ? point : point + 1);
    return value;
  }

  static <T> T is(int point, T value, java.lang.Class<?> type) {
    test(point, type.isInstance(value));
    return value;
  }
}
