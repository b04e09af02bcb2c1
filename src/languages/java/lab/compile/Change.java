package testloop.lab;

/** A candidate's edit. */
final class Change {
  final int id;
  final int start;
  final int end;
  private final String text;

  Change(int id, int start, int end, String text) {
    this.id = id;
    this.start = start;
    this.end = end;
    this.text = text;
  }

  boolean isWithin(int from, int to) {
    return from <= start && end <= to;
  }

  /** A span of the source that holds the edit, with the edit made. */
  String applied(String source, int from, int to) {
    return source.substring(from, start) + text + source.substring(end, to);
  }
}
