package testloop.probe;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A JSON object. The probe may use no library, and reads only what testloop wrote. */
final class Json extends LinkedHashMap<String, Object> {
  private static final long serialVersionUID = 1;

  /** From names and values in turn. A null value is left out. */
  static Json of(Object... pairs) {
    Json made = new Json();
    for (int at = 0; at < pairs.length; at += 2) made.with((String) pairs[at], pairs[at + 1]);
    return made;
  }

  Json with(String name, Object value) {
    if (value != null) put(name, value);
    return this;
  }

  String text(String name) {
    return (String) get(name);
  }

  int number(String name) {
    return (Integer) getOrDefault(name, -1);
  }

  boolean is(String name) {
    return Boolean.TRUE.equals(get(name));
  }

  Json object(String name) {
    return (Json) get(name);
  }

  @SuppressWarnings("unchecked") // The caller knows the protocol.
  <T> List<T> list(String name) {
    return (List<T>) getOrDefault(name, List.of());
  }

  static Object parse(String text) {
    return new Parser(text).value();
  }

  /** As ASCII, so that no encoding matters and half a surrogate pair survives. */
  static String print(Object value) {
    StringBuilder out = new StringBuilder();
    write(value, out);
    return out.toString();
  }

  private static void write(Object value, StringBuilder out) {
    if (value instanceof String) {
      quote((String) value, out);
    } else if (value instanceof Map) {
      out.append('{');
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        quote((String) entry.getKey(), out);
        write(entry.getValue(), out.append(':'));
        out.append(',');
      }
      close(out, '}');
    } else if (value instanceof Iterable) {
      out.append('[');
      for (Object item : (Iterable<?>) value) {
        write(item, out);
        out.append(',');
      }
      close(out, ']');
    } else {
      out.append(value);
    }
  }

  private static void close(StringBuilder out, char bracket) {
    if (out.charAt(out.length() - 1) == ',') out.setLength(out.length() - 1);
    out.append(bracket);
  }

  private static void quote(String text, StringBuilder out) {
    out.append('"');
    for (char one : text.toCharArray()) {
      if (one >= ' ' && one <= '~' && one != '"' && one != '\\') out.append(one);
      else out.append("\\u").append(Integer.toHexString(0x10000 | one), 1, 5);
    }
    out.append('"');
  }

  private static final class Parser {
    private final String text;
    private int at;

    Parser(String text) {
      this.text = text;
    }

    Object value() {
      if (takes('"')) return string();
      if (takes('[')) {
        List<Object> items = new ArrayList<>();
        for (; !takes(']'); takes(',')) items.add(value());
        return items;
      }
      if (takes('{')) {
        Json object = new Json();
        for (; !takes('}'); takes(',')) {
          String name = (String) value();
          takes(':');
          object.with(name, value());
        }
        return object;
      }
      int start = at;
      while (",]}".indexOf(text.charAt(at)) < 0) at++;
      String word = text.substring(start, at);
      if (word.equals("true") || word.equals("false")) return Boolean.valueOf(word);
      return word.equals("null") ? null : Integer.valueOf(word);
    }

    private boolean takes(char expected) {
      if (text.charAt(at) != expected) return false;
      at++;
      return true;
    }

    private String string() {
      StringBuilder out = new StringBuilder();
      while (!takes('"')) {
        if (!takes('\\')) {
          out.append(text.charAt(at++));
        } else if (takes('u')) {
          out.append((char) Integer.parseInt(text, at, at += 4, 16));
        } else {
          out.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(text.charAt(at++))));
        }
      }
      return out.toString();
    }
  }
}
