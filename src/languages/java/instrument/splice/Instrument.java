package testloop.splice;

import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import testloop.splice.Edits.Purpose;

/**
 * Instrument SOURCE FOLDER, with javac's options in FOLDER/options, a line each. Writes the instrumented classes where
 * the options say, and points.json, traced.txt and hollowed.txt to the folder.
 */
public final class Instrument {
  private static final int MOST_ROUNDS = 8;

  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final StandardJavaFileManager files = compiler.getStandardFileManager(null, Locale.ROOT, null);
  private final Path source;
  private final List<String> options;
  private DiagnosticCollector<JavaFileObject> diagnostics;

  private Instrument(Path source, List<String> options) {
    this.source = source;
    this.options = options;
  }

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[1]);
    new Instrument(Path.of(args[0]), Files.readAllLines(folder.resolve("options"))).writeTo(folder);
  }

  private void writeTo(Path folder) throws IOException {
    String text = Files.readString(source);
    Unit unit = new Unit(taskFor(text), text);
    if (!errors().isEmpty()) fail();
    Statements walk = new Statements(unit);
    walk.scan(unit.root.getTypeDecls(), null);
    Edits edits = walk.edits;
    for (int round = 0; !taskFor(edits.apply(Set.of(Purpose.COUNT, Purpose.SEARCH), "testloop.runtime.Hooks")).call(); round++) {
      if (round == MOST_ROUNDS || !dropFaulty(unit, edits, round)) fail();
    }
    Files.writeString(folder.resolve("points.json"), walk.points.json());
    Files.writeString(folder.resolve("traced.txt"), edits.apply(Set.of(Purpose.COUNT), "TestloopTracer"));
    Files.writeString(folder.resolve("hollowed.txt"), edits.apply(Set.of(Purpose.HOLLOW), ""));
  }

  /** Gives up splices on each line that does not compile, and if that does not help, in its whole method. */
  private boolean dropFaulty(Unit unit, Edits edits, int round) {
    boolean isChanged = false;
    for (long line : errors().stream().map(Diagnostic::getLineNumber).filter(one -> one > 0).collect(Collectors.toSet())) {
      int start = (int) unit.root.getLineMap().getStartPosition(line);
      int end = unit.text.indexOf('\n', start) < 0 ? unit.text.length() : unit.text.indexOf('\n', start);
      System.err.println("Line " + line + " does not compile once instrumented.");
      if (round < 2 && edits.dropWithin(start, end)) isChanged = true;
      else for (MethodTree method : methodsAt(unit, start, end)) isChanged |= edits.dropWithin(unit.start(method), unit.end(method));
    }
    return isChanged;
  }

  private static List<MethodTree> methodsAt(Unit unit, int start, int end) {
    List<MethodTree> found = new ArrayList<>();
    new TreeScanner<Void, Void>() {
      @Override
      public Void visitMethod(MethodTree method, Void nothing) {
        if (unit.isWritten(method) && unit.start(method) <= end && start <= unit.end(method)) found.add(method);
        return null;
      }
    }.scan(unit.root, null);
    return found;
  }

  private JavacTask taskFor(String text) {
    JavaFileObject file = new SimpleJavaFileObject(source.toUri(), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean lenient) {
        return text;
      }
    };
    diagnostics = new DiagnosticCollector<>();
    return (JavacTask) compiler.getTask(null, files, diagnostics, options, null, List.of(file));
  }

  private List<Diagnostic<? extends JavaFileObject>> errors() {
    return diagnostics.getDiagnostics().stream().filter(one -> one.getKind() == Diagnostic.Kind.ERROR).collect(Collectors.toList());
  }

  private void fail() {
    for (Diagnostic<?> error : errors()) System.out.println(source + ":" + error.getLineNumber() + ": " + error.getMessage(Locale.ROOT));
    System.exit(1);
  }
}
