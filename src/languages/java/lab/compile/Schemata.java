package testloop.lab;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePathScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.lang.model.element.Modifier;
import javax.tools.JavaFileObject;

/** Compiles all of a file's candidates into one set of classes. Replies for each: `switched`, `invalid` or `alone`. */
final class Schemata {
  /** The id of a copy with no edit. Where that fails, the copying is at fault and not the candidates. */
  private static final int CONTROL = -1;

  private final Javac javac;
  private final Source source;
  private final List<Host> hosts = new ArrayList<>();
  /** Those that may be constants, which javac writes into the classes that use them. */
  private final List<VariableTree> finals = new ArrayList<>();
  /** By offset in the text last written: whose part begins there. */
  private final TreeMap<Long, Change> writers = new TreeMap<>();
  private final TreeMap<Long, Host> places = new TreeMap<>();

  Schemata(Javac javac, Source source) {
    this.javac = javac;
    this.source = source;
    new TreePathScanner<Void, Void>() {
      @Override
      public Void visitMethod(MethodTree method, Void nothing) {
        if (method.getBody() != null) hosts.add(new Host(source, method, isInInterface()));
        return null;
      }

      @Override
      public Void visitVariable(VariableTree field, Void nothing) {
        boolean isFinal = isInInterface() || field.getModifiers().getFlags().contains(Modifier.FINAL);
        if (isFinal && field.getInitializer() != null && field.getType() != null
            && (field.getType().getKind() == Tree.Kind.PRIMITIVE_TYPE || field.getType().toString().endsWith("String"))) finals.add(field);
        return super.visitVariable(field, nothing);
      }

      private boolean isInInterface() {
        Tree owner = getCurrentPath().getParentPath().getLeaf();
        return owner instanceof ClassTree && owner.getKind() == Tree.Kind.INTERFACE;
      }
    }.scan(source.root, null);
  }

  void build(List<Change> changes) throws IOException {
    for (Change change : changes) {
      Host host = hosts.stream().filter(one -> one.takes(change)).findFirst().orElse(null);
      if (host == null) leaveAlone(change);
      else if (host.changes.add(change) && host.id == 0) host.id = change.id;
    }
    dropUnparsed();
    while (true) {
      hosts.removeIf(host -> host.changes.isEmpty());
      List<Long> errors = hosts.isEmpty() ? List.of() : javac.compile(written());
      if (errors.isEmpty()) break;
      dropAt(errors);
    }
    for (Host host : hosts) for (Change change : host.changes) Wire.reply("switched", change.id, host.id);
  }

  /** An error of syntax would spill over into other copies, so each is parsed as a file of its own. */
  private void dropUnparsed() throws IOException {
    Map<JavaFileObject, Change> files = new HashMap<>();
    for (Host host : hosts) {
      for (Change change : host.changes) files.put(javac.fileOf("class C { C() " + host.bodyOf(change) + "}"), change);
    }
    Set<Change> broken = new HashSet<>();
    if (!files.isEmpty()) javac.task(new ArrayList<>(files.keySet()), false, error -> broken.add(files.get(error.getSource()))).parse();
    for (Host host : hosts) drop(host, broken);
  }

  private void drop(Host host, Set<Change> invalid) {
    for (Change change : host.changes) if (invalid.contains(change)) Wire.reply("invalid", change.id);
    host.changes.removeAll(invalid);
  }

  private void dropAt(List<Long> errors) {
    Set<Change> invalid = new HashSet<>();
    Set<Host> unfit = new HashSet<>();
    for (long error : errors) {
      Change writer = writers.floorEntry(error).getValue();
      Host host = places.floorEntry(error).getValue();
      if (writer != null && writer.id != CONTROL) invalid.add(writer);
      else if (host != null) unfit.add(host);
    }
    if (invalid.isEmpty() && unfit.isEmpty()) unfit.addAll(hosts);
    for (Host host : unfit) {
      host.changes.forEach(this::leaveAlone);
      host.changes.clear();
    }
    for (Host host : hosts) drop(host, invalid);
  }

  private String written() {
    StringBuilder text = new StringBuilder();
    writers.clear();
    places.clear();
    writers.put(Long.MIN_VALUE, null);
    places.put(Long.MIN_VALUE, null);
    int at = 0;
    for (Host host : hosts) {
      List<Change> all = new ArrayList<>(host.changes);
      all.add(new Change(CONTROL, host.from, host.from, ""));
      places.put((long) text.append(source.text, at, host.from).length(), host);
      write(text, null, host.opening());
      for (Change change : all) write(text, change, host.entry(change));
      at = host.to + 1;
      write(text, null, host.closing() + source.text.substring(host.from, at));
      for (Change change : all) write(text, change, host.copy(change));
      write(text, null, "");
      places.put((long) text.length(), null);
    }
    return text.append(source.text, at, source.text.length()).toString();
  }

  private void write(StringBuilder text, Change writer, String part) {
    writers.put((long) text.length(), writer);
    text.append(part);
  }

  /** Names the constants that it may change and that other files can see. */
  private void leaveAlone(Change change) {
    Set<VariableTree> changed = new LinkedHashSet<>();
    for (VariableTree field : finals) {
      String value = field.getInitializer().toString();
      boolean isEdited = change.start <= source.end(field) && source.start(field) <= change.end;
      if (isEdited || changed.stream().anyMatch(other -> value.contains(other.getName()))) changed.add(field);
    }
    List<Object> reply = new ArrayList<>(List.of("alone", change.id));
    for (VariableTree field : changed) if (!field.getModifiers().getFlags().contains(Modifier.PRIVATE)) reply.add(field.getName());
    Wire.reply(reply.toArray());
  }
}
