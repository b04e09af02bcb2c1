package testloop.lab;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.element.Modifier;

/**
 * A method or constructor that holds candidates. Each gets a whole copy of the body, so it compiles exactly when the
 * plain edit would. A method's copies are methods beside it. A constructor's lie within it, for its final fields' sake.
 */
final class Host {
  /** Keeps a constructor's code within the 64 KB of a class file. */
  private static final int MOST_INLINE_CHARS = 80_000;

  final List<Change> changes = new ArrayList<>();
  /** The span that is copied: the body within its braces, after a call of another constructor. */
  final int from;
  final int to;
  /** What the running code knows it by. */
  int id;

  private final Source source;
  private final MethodTree method;
  private final boolean isInInterface;

  Host(Source source, MethodTree method, boolean isInInterface) {
    this.source = source;
    this.method = method;
    this.isInInterface = isInInterface;
    from = method.getBody().getStatements().stream().filter(Host::callsConstructor).findFirst()
        .map(source::end).orElse(source.start(method.getBody()) + 1);
    to = source.end(method.getBody()) - 1;
  }

  private static boolean callsConstructor(StatementTree statement) {
    Object call = statement instanceof ExpressionStatementTree ? ((ExpressionStatementTree) statement).getExpression() : null;
    return call instanceof MethodInvocationTree && ((MethodInvocationTree) call).getMethodSelect().toString().matches("this|(.*\\.)?super");
  }

  private boolean isConstructor() {
    return method.getReturnType() == null;
  }

  boolean takes(Change change) {
    return change.isWithin(from, to) && (!isConstructor() || changes.size() * (to - from) < MOST_INLINE_CHARS);
  }

  String bodyOf(Change change) {
    return "{" + change.applied(source.text, from, to) + "\n}";
  }

  /** What goes at the start of the span, to take the candidate's way when it is the active one. */
  String entry(Change change) {
    String test = "if (testloop$active == " + change.id + ") ";
    if (isConstructor()) return test + "{ if (true) " + bodyOf(change) + " return; }\n";
    String call = nameOf(change) + "(" + method.getParameters().stream().map(VariableTree::getName).collect(Collectors.joining(", ")) + ");";
    return test + (method.getReturnType().toString().equals("void") ? "{ " + call + " return; }\n" : "return " + call + "\n");
  }

  /** What goes before the entries, and after them. Other candidates than its own pass them all with one test. */
  String opening() {
    return "\n{ int testloop$active = testloop.lab.Meter.candidateIn(" + id + "); if (testloop$active != 0) {\n";
  }

  String closing() {
    return "}}\n";
  }

  /** What goes after the method. */
  String copy(Change change) {
    if (isConstructor()) return "";
    boolean isStatic = method.getModifiers().getFlags().contains(Modifier.STATIC);
    StringBuilder text = new StringBuilder("\n");
    for (AnnotationTree annotation : method.getModifiers().getAnnotations()) {
      if (annotation.getAnnotationType().toString().endsWith("SneakyThrows")) text.append(annotation).append(' ');
    }
    // Java 8 has no private methods in interfaces.
    text.append(isInInterface ? (isStatic ? "static " : "default ") : (isStatic ? "private static " : "private "));
    if (!method.getTypeParameters().isEmpty()) text.append('<').append(listed(method.getTypeParameters())).append("> ");
    text.append(method.getReturnType()).append(' ').append(nameOf(change)).append('(').append(listed(method.getParameters())).append(") ");
    if (!method.getThrows().isEmpty()) text.append("throws ").append(listed(method.getThrows()));
    return text.append(bodyOf(change)).toString();
  }

  private String nameOf(Change change) {
    return "testloop$" + id + "$" + Math.max(0, change.id);
  }

  private static String listed(List<?> trees) {
    return trees.stream().map(Object::toString).collect(Collectors.joining(", "));
  }
}
