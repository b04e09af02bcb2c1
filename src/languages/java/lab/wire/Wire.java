package testloop.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.Deque;

/** Requests and replies: lines of fields between tabs. It takes the standard streams away from all other code. */
final class Wire {
  /** Tells our replies from what native code and child processes print. */
  private static final String MARK = "\n@testloop";
  private static final BufferedReader IN = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private static final PrintStream OUT = System.out;

  static {
    System.setIn(InputStream.nullInputStream());
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
  }

  private Wire() {}

  /** Null once there are no more. */
  static Deque<String> request() throws IOException {
    String line = IN.readLine();
    if (line == null) return null;
    Deque<String> fields = new ArrayDeque<>();
    for (String field : line.split("\t", -1)) {
      fields.add(field.replace("%09", "\t").replace("%0A", "\n").replace("%0D", "\r").replace("%25", "%"));
    }
    return fields;
  }

  static int number(Deque<String> fields) {
    return Integer.parseInt(fields.remove());
  }

  static void reply(Object... fields) {
    StringBuilder line = new StringBuilder(MARK);
    for (Object field : fields) {
      line.append('\t').append(String.valueOf(field).replace("%", "%25").replace("\t", "%09").replace("\n", "%0A").replace("\r", "%0D"));
    }
    byte[] bytes = line.append('\n').toString().getBytes(UTF_8);
    OUT.write(bytes, 0, bytes.length);
    OUT.flush();
  }
}
