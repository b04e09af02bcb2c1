package testloop.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Serves the lab's compiling. It runs no test, so it is never restarted and javac stays warm. */
public final class Forge {
  private Forge() {}

  public static void main(String[] args) throws IOException {
    for (Deque<String> request; (request = Wire.request()) != null; Wire.reply("done")) {
      String verb = request.remove();
      String text = request.remove();
      try {
        serve(verb, text, new Javac(request), request);
      } catch (RuntimeException | LinkageError | AssertionError | VirtualMachineError crash) {
        // What has got no reply counts as beyond the lab.
        Wire.reply("crashed", crash);
      }
    }
  }

  private static void serve(String verb, String text, Javac javac, Deque<String> rest) throws IOException {
    if (verb.equals("anchors")) {
      new Anchors(new Source(javac, text)).reply();
    } else if (verb.equals("file")) {
      Wire.reply(javac.compile(text).isEmpty() ? "compiled" : "invalid");
    } else {
      List<Change> changes = new ArrayList<>();
      while (!rest.isEmpty()) changes.add(new Change(Wire.number(rest), Wire.number(rest), Wire.number(rest), rest.remove()));
      new Schemata(javac, new Source(javac, text)).build(changes);
    }
  }
}
