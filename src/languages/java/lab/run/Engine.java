package testloop.lab;

import java.util.Collection;
import java.util.List;

/** A version of JUnit. */
interface Engine {
  interface Listener {
    /** `names` are its class, and its name as Maven and as Gradle report it. */
    void started(String key, List<String> names, boolean isTest);

    void finished(String key, boolean isTest, Outcome outcome);
  }

  enum Outcome { PASSED, FAILED, SKIPPED }

  /** The keys of a class's tests. One may stand for many that are made as it runs. */
  List<String> keysOf(Class<?> owner) throws Exception;

  /** Null stands for all tests. */
  void run(Class<?> owner, Collection<String> keys, Listener listener) throws Exception;
}
