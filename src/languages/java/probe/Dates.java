package testloop.probe;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import testloop.runtime.Run;

/** Application code often stamps or checks a date. A case that does is run on later dates, and keeps what they share. */
final class Dates {
  private static final int COUNT = 12;
  /** So many of these go through the hours of a day, the days of a week and of a month, and the months of a year. */
  private static final Duration STRIDE = Duration.ofDays(398).plusHours(2).plusMinutes(5);

  private Dates() {}

  /** Cuts today's answer down. False where the date decides which way the code goes, or all that can be seen. */
  static boolean settle(Json answer, Supplier<Json> again) {
    int[] hits = Run.hits.clone();
    List<Json> facts = answer.list("facts");
    boolean isSteady = true;
    Json last = lastStepOf(answer);
    boolean hasSameCalls = true;
    for (int at = 1; at <= COUNT && isSteady; at++) {
      Run.clockShift = STRIDE.multipliedBy(at);
      Json later = again.get();
      isSteady = Arrays.equals(hits, Run.hits) && Run.obstacle == null && !later.containsKey("obstacle");
      hasSameCalls &= Run.volatileRead == null && Objects.equals(last.get("stubbed"), lastStepOf(later).get("stubbed"));
      facts = shared(facts, later.list("facts"));
    }
    // The date went into no argument of a stub, so a test can name them all.
    if (hasSameCalls) last.remove("isVolatile");
    Run.clockShift = Duration.ZERO;
    Run.obstacle = null;
    Run.hits = hits;
    answer.with("facts", facts);
    return isSteady && facts.stream().anyMatch(fact -> !fact.is("weak"));
  }

  private static Json lastStepOf(Json answer) {
    List<Json> steps = answer.list("steps");
    return steps.isEmpty() ? new Json() : steps.get(steps.size() - 1);
  }

  private static List<Json> shared(List<Json> ours, List<Json> theirs) {
    List<Json> kept = new ArrayList<>();
    for (Json fact : ours) {
      for (Json other : theirs) {
        if (!placeOf(fact).equals(placeOf(other))) continue;
        Json value = fact.object("value");
        if (value.text("t").equals("record")) value.list("fields").retainAll(other.object("value").list("fields"));
        else if (!value.equals(other.get("value"))) continue;
        kept.add(fact);
        break;
      }
    }
    return kept;
  }

  private static List<Object> placeOf(Json fact) {
    return Arrays.asList(fact.get("step"), fact.get("about"), fact.get("index"), fact.get("path"));
  }
}
