package testloop.splice;

import static testloop.splice.Edits.HOOK;

import com.sun.source.tree.*;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.util.TreeScanner;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.TypeKind;
import testloop.splice.Edits.Purpose;
import testloop.splice.Edits.Splice;

/** Walks a file, and gives its statements, switches and results their points. */
final class Statements extends Expressions {
  private static final Set<TypeKind> RESULTS = Set.of(TypeKind.BOOLEAN, TypeKind.INT, TypeKind.LONG, TypeKind.FLOAT, TypeKind.DOUBLE);

  /** What the current method returns. NONE in a lambda. */
  private TypeKind returns = TypeKind.NONE;

  Statements(Unit unit) {
    super(unit);
  }

  private void within(boolean isCounted, TypeKind result, Runnable walk) {
    boolean countedBefore = counts;
    TypeKind returnedBefore = returns;
    counts = isCounted;
    returns = result;
    walk.run();
    counts = countedBefore;
    returns = returnedBefore;
  }

  @Override
  public Void scan(Tree tree, Void nothing) {
    if (tree == null || !tree.getKind().name().equals("SWITCH_EXPRESSION")) return super.scan(tree, null);
    choice(tree, Unit.newer(tree, "getExpression"), Unit.newer(tree, "getCases"));
    return null;
  }

  @Override
  public Void visitClass(ClassTree tree, Void nothing) {
    within(false, TypeKind.NONE, () -> scan(tree.getMembers(), null));
    return null;
  }

  @Override
  public Void visitMethod(MethodTree tree, Void nothing) {
    if (tree.getBody() == null || !unit.isWritten(tree)) return null;
    TypeKind result = tree.getReturnType() == null ? TypeKind.NONE : unit.kindOf(tree.getReturnType());
    // A constructor may have to set final fields. What it stores, no hollow method shows.
    if (result != TypeKind.NONE && unit.isWritten(tree.getBody())) {
      splice(Purpose.HOLLOW, tree).insert(unit.start(tree.getBody()) + 1, "if (true) return " + nothingOf(result) + ";");
    }
    within(true, result, () -> scan(tree.getBody(), null));
    return null;
  }

  private static String nothingOf(TypeKind kind) {
    if (kind == TypeKind.VOID) return "";
    return kind == TypeKind.BOOLEAN ? "false" : kind.isPrimitive() ? "0" : "null";
  }

  @Override
  public Void visitLambdaExpression(LambdaExpressionTree tree, Void nothing) {
    within(true, TypeKind.NONE, () -> scan(tree.getBody(), null));
    return null;
  }

  @Override
  public Void visitAssert(AssertTree tree, Void nothing) {
    return null;
  }

  @Override
  public Void visitBlock(BlockTree tree, Void nothing) {
    statements(tree.getStatements());
    return null;
  }

  private void statements(List<? extends StatementTree> list) {
    int declaredAt = -1;
    for (StatementTree statement : list) {
      // `int a, b;` is two trees that start at one place.
      if (unit.start(statement) == declaredAt) scan(statement, null);
      else statement(statement);
      declaredAt = statement instanceof VariableTree ? unit.start(statement) : -1;
    }
  }

  private void statement(StatementTree tree) {
    boolean isIdle = tree instanceof BlockTree || tree instanceof ClassTree || tree instanceof EmptyStatementTree
        || tree instanceof VariableTree && ((VariableTree) tree).getInitializer() == null;
    if (!counts || !unit.isWritten(tree) || isIdle) {
      scan(tree, null);
      return;
    }
    boolean isSkippable = isSkippable(tree);
    String run = HOOK + "run(" + points.statement(unit.start(tree), isSkippable) + ")";
    Splice splice = splice(Purpose.COUNT, tree);
    boolean mustBeFirst = callsConstructor(tree);
    if (!mustBeFirst) splice.insert(unit.start(tree), isSkippable ? "if (" + run + ") {" : run + ";");
    scan(tree, null);
    if (mustBeFirst || isSkippable) splice.insert(unit.end(tree), mustBeFirst ? run + ";" : "}");
  }

  private boolean callsConstructor(StatementTree tree) {
    Tree call = tree instanceof ExpressionStatementTree ? ((ExpressionStatementTree) tree).getExpression() : null;
    Element callee = call instanceof MethodInvocationTree ? unit.elementOf(((MethodInvocationTree) call).getMethodSelect()) : null;
    return callee != null && callee.getKind() == ElementKind.CONSTRUCTOR;
  }

  /** Admits a statement that no variable relies on for its first value. A skipped lock would only block. */
  private boolean isSkippable(StatementTree tree) {
    if (!(tree instanceof ExpressionStatementTree) || callsConstructor(tree) || unit.textOf(tree).endsWith("lock();")) return false;
    Boolean initialises = new TreeScanner<Boolean, Void>() {
      @Override
      public Boolean visitAssignment(AssignmentTree assignment, Void nothing) {
        ExpressionTree target = Unit.bare(assignment.getVariable());
        Element variable = target instanceof ArrayAccessTree ? null : unit.elementOf(target);
        boolean mayBeFirst = variable != null
            && (variable.getKind() == ElementKind.LOCAL_VARIABLE || variable.getModifiers().contains(Modifier.FINAL));
        return reduce(mayBeFirst, super.visitAssignment(assignment, null));
      }

      @Override
      public Boolean reduce(Boolean a, Boolean b) {
        return Boolean.TRUE.equals(a) || Boolean.TRUE.equals(b);
      }
    }.scan(tree, null);
    return !Boolean.TRUE.equals(initialises);
  }

  /** The statement that an `if` or a loop governs. Its braces are never dropped: they do no harm. */
  private void body(StatementTree tree) {
    if (tree == null) return;
    boolean isBare = counts && unit.isWritten(tree) && !(tree instanceof BlockTree);
    Splice braces = edits.splice(Purpose.COUNT, -1);
    if (isBare) braces.insert(unit.start(tree), "{");
    statement(tree);
    if (isBare) braces.insert(unit.end(tree), "}");
  }

  @Override
  public Void visitIf(IfTree tree, Void nothing) {
    condition(tree.getCondition());
    body(tree.getThenStatement());
    body(tree.getElseStatement());
    return null;
  }

  @Override
  public Void visitWhileLoop(WhileLoopTree tree, Void nothing) {
    condition(tree.getCondition());
    body(tree.getStatement());
    return null;
  }

  @Override
  public Void visitDoWhileLoop(DoWhileLoopTree tree, Void nothing) {
    body(tree.getStatement());
    condition(tree.getCondition());
    return null;
  }

  @Override
  public Void visitForLoop(ForLoopTree tree, Void nothing) {
    scan(tree.getInitializer(), null);
    condition(tree.getCondition());
    scan(tree.getUpdate(), null);
    body(tree.getStatement());
    return null;
  }

  @Override
  public Void visitEnhancedForLoop(EnhancedForLoopTree tree, Void nothing) {
    scan(tree.getExpression(), null);
    body(tree.getStatement());
    return null;
  }

  /** Adds a mutant that loses the result, so that some test has one worth looking at. */
  @Override
  public Void visitReturn(ReturnTree tree, Void nothing) {
    ExpressionTree value = tree.getExpression();
    if (value == null || returns == TypeKind.NONE || !unit.isWritten(tree) || !unit.isWritten(value) || value.getKind() == Kind.NULL_LITERAL) {
      return scan(value, null);
    }
    Splice splice = splice(Purpose.SEARCH, tree);
    int point = points.difference(unit.start(tree));
    boolean isWrapped = RESULTS.contains(returns) && unit.kindOf(value) == returns;
    if (isWrapped) splice.insert(unit.start(value), " " + HOOK + "result(" + point + ",(" + returns.name().toLowerCase(java.util.Locale.ROOT) + ")(");
    else splice.insert(unit.start(tree), "if (" + HOOK + "forgets(" + point + ")) return " + nothingOf(returns) + ";");
    scan(value, null);
    if (isWrapped) splice.insert(unit.end(value), "))");
    return null;
  }

  @Override
  public Void visitSwitch(SwitchTree tree, Void nothing) {
    choice(tree, tree.getExpression(), tree.getCases());
    return null;
  }

  @SuppressWarnings("deprecation")
  private static List<? extends ExpressionTree> constantsOf(CaseTree arm) {
    List<? extends ExpressionTree> all = Unit.newer(arm, "getExpressions");
    return all != null ? all : arm.getExpression() == null ? List.of() : List.of(arm.getExpression());
  }

  private void choice(Tree tree, ExpressionTree selector, List<? extends CaseTree> arms) {
    if (!counts || !unit.isWritten(tree)) return;
    List<ExpressionTree> labels = arms.stream().flatMap(arm -> constantsOf(arm).stream()).collect(Collectors.toList());
    select(Unit.bare(selector), labels);
    boolean isOpen = arms.stream().noneMatch(arm -> constantsOf(arm).isEmpty())
        && labels.stream().noneMatch(label -> label.getKind() == Kind.NULL_LITERAL);
    if (tree instanceof SwitchTree && isOpen && !arms.isEmpty()) {
      String run = HOOK + "run(" + points.arm(unit.start(tree), null) + ");";
      boolean hasRules = arms.get(0).getStatements() == null;
      splice(Purpose.COUNT, arms.get(0)).insert(unit.start(arms.get(0)), hasRules ? "default -> " + run : "default:" + run + "break;");
    }
    boolean isShared = false;
    for (CaseTree arm : arms) {
      List<? extends ExpressionTree> own = constantsOf(arm);
      String when = own.size() == 1 && !isShared ? wording.ofArm(selector, own.get(0)) : null;
      isShared = arm.getStatements() != null && arm.getStatements().isEmpty();
      if (!isShared) arm(arm, HOOK + "run(" + points.arm(unit.start(arm), when) + ");");
    }
  }

  private void arm(CaseTree arm, String run) {
    Splice splice = splice(Purpose.COUNT, arm);
    if (arm.getStatements() != null) {
      splice.insert(unit.start(arm.getStatements().get(0)), run);
      statements(arm.getStatements());
      return;
    }
    Tree body = Unit.newer(arm, "getBody");
    boolean isValue = body instanceof ExpressionTree;
    Splice braces = edits.splice(Purpose.COUNT, -1);
    braces.insert(unit.start(body), "{");
    splice.insert(unit.start(body), isValue ? run + HOOK + "run(" + points.statement(unit.start(body), false) + ");" : run);
    if (isValue) braces.insert(unit.start(body), "yield ");
    if (isValue) scan(body, null);
    else statement((StatementTree) body);
    braces.insert(unit.end(arm), "}");
  }

  /** Shows the search the labels that the selector might have been. */
  private void select(ExpressionTree selector, List<ExpressionTree> labels) {
    TypeKind kind = unit.kindOf(selector);
    boolean isText = kind == TypeKind.DECLARED && unit.erasureOf(selector).equals("java.lang.String");
    String offered = labels.stream().filter(unit::isConstant).map(unit::textOf).filter(text -> !text.contains("\n"))
        .limit(40).map(text -> "," + text).collect(Collectors.joining());
    if (offered.isEmpty() || !isText && !WHOLE.contains(kind)) {
      scan(selector, null);
      return;
    }
    boolean isCharacter = kind == TypeKind.CHAR || labels.stream().anyMatch(label -> unit.kindOf(label) == TypeKind.CHAR);
    Splice splice = splice(Purpose.SEARCH, selector);
    splice.insert(unit.start(selector), HOOK + (isText ? "switchString(" : isCharacter ? "switchChar(" : "switchInt("));
    scan(selector, null);
    splice.insert(unit.end(selector), offered + ")");
  }
}
