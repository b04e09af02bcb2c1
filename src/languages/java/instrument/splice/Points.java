package testloop.splice;

import java.util.ArrayList;
import java.util.List;

/** The places that instrumented code reports, as the JSON of the engine's `Point`. */
final class Points {
  private final Unit unit;
  private final List<String> all = new ArrayList<>();

  Points(Unit unit) {
    this.unit = unit;
  }

  int statement(int offset, boolean isMutable) {
    return add(offset, "statement", isMutable, "");
  }

  int difference(int offset) {
    return add(offset, "difference", true, "");
  }

  int arm(int offset, String when) {
    return add(offset, "branch", false, field(when));
  }

  /** The index of the way out when true. The next is the way out when false. */
  int decision(int offset, boolean isMutable, String[] when) {
    int yes = all.size();
    add(offset, "branch", isMutable, field(when[0]) + ",\"opposite\":" + (yes + 1));
    add(offset, "branch", isMutable, field(when[1]) + ",\"opposite\":" + yes);
    return yes;
  }

  private int add(int offset, String kind, boolean isMutable, String more) {
    all.add("{\"line\":" + unit.line(offset) + ",\"kind\":\"" + kind + "\",\"mutable\":" + isMutable + more + "}");
    return all.size() - 1;
  }

  private static String field(String when) {
    if (when == null) return "";
    return ",\"when\":\"" + when.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\p{Cntrl}", " ") + "\"";
  }

  String json() {
    return "[" + String.join(",\n", all) + "]";
  }
}
