package testloop.lab;

import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.annotation.processing.Processor;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles texts in the place of one file, against the classes of all others. */
final class Javac {
  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
  /** It keeps jars open from one task to the next. */
  private static final StandardJavaFileManager FILES = COMPILER.getStandardFileManager(null, Locale.ROOT, null);
  private static final Map<String, ClassLoader> LOMBOKS = new HashMap<>();
  /** One round is to show every error, those of flow too. */
  private static final List<String> ALWAYS = List.of(
      "-g", "-nowarn", "-Xlint:none", "-implicit:none", "-Xmaxerrs", "1000000", "-XDshould-stop.ifError=FLOW",
      "-XDstringConcat=inline", "-Xdiags:compact");

  private final File source;
  private final String lombok;
  private final List<String> options = new ArrayList<>(ALWAYS);

  /** Takes the file, the folder for classes, the class path, Lombok's jar where it is needed, and the options. */
  Javac(Deque<String> request) throws IOException {
    source = new File(request.remove());
    File output = new File(request.remove());
    output.mkdirs();
    FILES.setLocation(StandardLocation.CLASS_OUTPUT, List.of(output));
    FILES.setLocation(StandardLocation.CLASS_PATH, request.remove().lines().map(File::new).collect(Collectors.toList()));
    FILES.setLocation(StandardLocation.SOURCE_PATH, List.of());
    lombok = request.remove();
    request.remove().lines().forEach(options::add);
  }

  /** Writes the classes, or gives the offsets of the errors. */
  List<Long> compile(String text) throws IOException {
    List<Long> errors = new ArrayList<>();
    JavacTask task = task(List.of(fileOf(text)), !lombok.isEmpty(), error -> errors.add(error.getPosition()));
    if (!lombok.isEmpty()) task.setProcessors(List.of(lombok()));
    if (!task.call() && errors.isEmpty()) errors.add(Diagnostic.NOPOS);
    return errors;
  }

  JavacTask task(List<JavaFileObject> files, boolean processes, DiagnosticListener<JavaFileObject> onError) {
    List<String> all = new ArrayList<>(options);
    // What other processors generate is on the class path already.
    if (!processes) all.add("-proc:none");
    DiagnosticListener<JavaFileObject> listener = one -> {
      if (one.getKind() == Diagnostic.Kind.ERROR) onError.report(one);
    };
    return (JavacTask) COMPILER.getTask(Writer.nullWriter(), FILES, listener, all, null, files);
  }

  JavaFileObject fileOf(String text) {
    return new SimpleJavaFileObject(source.toURI(), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean lenient) {
        return text;
      }
    };
  }

  /** Left to itself, javac would load Lombok anew for each task. */
  private Processor lombok() throws IOException {
    if (!LOMBOKS.containsKey(lombok)) LOMBOKS.put(lombok, new URLClassLoader(new URL[] {new File(lombok).toURI().toURL()}));
    try {
      Class<?> type = LOMBOKS.get(lombok).loadClass("lombok.launch.AnnotationProcessorHider$AnnotationProcessor");
      return (Processor) type.getConstructor().newInstance();
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
