package testloop.splice;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Changes to a source text that keep every line where it is. */
final class Edits {
  /** Counts are all that tracing needs; the search adds hints and mutants. */
  enum Purpose { SEARCH, COUNT, HOLLOW }

  /** Stands for the class that the edits call. No source holds this character. */
  static final String HOOK = "\uffff";

  private static final class Edit {
    int start;
    int end;
    String text;
    Splice splice;
  }

  /** Edits that stand or fall together. Those at one offset apply in their order. */
  final class Splice {
    private final Purpose purpose;
    private final int start;
    private boolean isDropped;

    private Splice(Purpose purpose, int start) {
      this.purpose = purpose;
      this.start = start;
    }

    void insert(int at, String text) {
      replace(at, at, text);
    }

    void replace(int from, int to, String text) {
      Edit edit = new Edit();
      edit.start = from;
      edit.end = to;
      edit.text = text + source.substring(from, to).replaceAll("[^\r\n]", "");
      edit.splice = this;
      edits.add(edit);
    }
  }

  private final String source;
  private final List<Edit> edits = new ArrayList<>();
  private final List<Splice> splices = new ArrayList<>();

  Edits(String source) {
    this.source = source;
  }

  Splice splice(Purpose purpose, int start) {
    Splice splice = new Splice(purpose, start);
    splices.add(splice);
    return splice;
  }

  /** Gives up the most intrusive kind of splice among those that begin in a range, and says whether there was any. */
  boolean dropWithin(int start, int end) {
    for (Purpose purpose : List.of(Purpose.SEARCH, Purpose.COUNT)) {
      boolean found = false;
      for (Splice splice : splices) {
        if (splice.isDropped || splice.purpose != purpose || splice.start < start || splice.start > end) continue;
        splice.isDropped = found = true;
      }
      if (found) return true;
    }
    return false;
  }

  String apply(Set<Purpose> purposes, String hook) {
    edits.sort(Comparator.comparingInt(edit -> edit.start));
    StringBuilder text = new StringBuilder();
    int at = 0;
    for (Edit edit : edits) {
      if (edit.splice.isDropped || !purposes.contains(edit.splice.purpose)) continue;
      text.append(source, at, Math.max(at, edit.start)).append(edit.text.replace(HOOK, hook + "."));
      at = Math.max(at, edit.end);
    }
    return text.append(source, at, source.length()).toString();
  }
}
