package testloop.probe;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Printers whose text is what was printed. A test reads it from the buffer that it made them with. */
final class Sinks {
  private Sinks() {}

  static boolean holdsText(Object value) {
    return value instanceof Writer || value instanceof Stream || value instanceof StringWriter
        || value instanceof CharSequence;
  }

  static final class Writer extends PrintWriter {
    private final StringWriter buffer;

    Writer(StringWriter buffer) {
      super(buffer);
      this.buffer = buffer;
    }

    @Override
    public String toString() {
      return buffer.toString();
    }
  }

  static final class Stream extends PrintStream {
    private final ByteArrayOutputStream buffer;

    Stream(ByteArrayOutputStream buffer) {
      super(buffer);
      this.buffer = buffer;
    }

    @Override
    public String toString() {
      return buffer.toString();
    }
  }
}
