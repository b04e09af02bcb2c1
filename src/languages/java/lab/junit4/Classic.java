package testloop.lab;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/**
 * JUnit 4, which also runs the tests of JUnit 3. A key is a description's display name. Listeners and filters are classes
 * there, which reflection cannot extend, so this is compiled against the project's own jar.
 */
final class Classic implements Engine {
  @Override
  public List<String> keysOf(Class<?> owner) {
    List<String> keys = new ArrayList<>();
    collect(Request.aClass(owner).getRunner().getDescription(), keys);
    return keys;
  }

  private static void collect(Description description, List<String> keys) {
    if (description.isTest()) keys.add(description.getDisplayName());
    for (Description child : description.getChildren()) collect(child, keys);
  }

  @Override
  public void run(Class<?> owner, Collection<String> keys, Listener listener) {
    if (Modifier.isAbstract(owner.getModifiers())) return;
    JUnitCore core = new JUnitCore();
    core.addListener(new Relay(listener));
    listener.started(owner.getName(), List.of(owner.getName(), "", ""), false);
    core.run(keys == null ? Request.aClass(owner) : Request.aClass(owner).filterWith(only(keys)));
    listener.finished(owner.getName(), false, Outcome.PASSED);
  }

  private static Filter only(Collection<String> keys) {
    return new Filter() {
      @Override
      public boolean shouldRun(Description description) {
        return keys.contains(description.getDisplayName()) || description.getChildren().stream().anyMatch(this::shouldRun);
      }

      @Override
      public String describe() {
        return "the tests of a trial";
      }
    };
  }

  private static final class Relay extends RunListener {
    private final Listener listener;
    private final Map<Description, Outcome> outcomes = new HashMap<>();

    Relay(Listener listener) {
      this.listener = listener;
    }

    @Override
    public void testStarted(Description test) {
      String name = String.valueOf(test.getMethodName());
      listener.started(test.getDisplayName(), List.of(test.getClassName(), name, name), true);
    }

    @Override
    public void testFailure(Failure failure) {
      outcomes.put(failure.getDescription(), Outcome.FAILED);
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
      outcomes.put(failure.getDescription(), Outcome.SKIPPED);
    }

    @Override
    public void testFinished(Description test) {
      listener.finished(test.getDisplayName(), true, outcomes.getOrDefault(test, Outcome.PASSED));
    }
  }
}
