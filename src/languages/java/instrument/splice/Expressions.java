package testloop.splice;

import static testloop.splice.Edits.HOOK;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.TreeScanner;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import javax.lang.model.type.TypeKind;
import testloop.splice.Edits.Purpose;
import testloop.splice.Edits.Splice;

/** Gives conditions their branches, and comparisons and arithmetic their hints and mutants. */
abstract class Expressions extends TreeScanner<Void, Void> {
  static final Set<TypeKind> WHOLE = EnumSet.of(TypeKind.BYTE, TypeKind.SHORT, TypeKind.CHAR, TypeKind.INT, TypeKind.LONG);

  private static final Map<Kind, String> COMPARISONS =
      Map.of(
          Kind.EQUAL_TO, "==", Kind.NOT_EQUAL_TO, "!=", Kind.LESS_THAN, "<", Kind.LESS_THAN_EQUAL, "<=",
          Kind.GREATER_THAN, ">", Kind.GREATER_THAN_EQUAL, ">=");
  private static final Map<Kind, Character> ARITHMETIC =
      Map.ofEntries(
          Map.entry(Kind.PLUS, '+'), Map.entry(Kind.MINUS, '-'), Map.entry(Kind.MULTIPLY, '*'), Map.entry(Kind.DIVIDE, '/'),
          Map.entry(Kind.REMAINDER, '%'), Map.entry(Kind.AND, '&'), Map.entry(Kind.OR, '|'), Map.entry(Kind.XOR, '^'),
          Map.entry(Kind.LEFT_SHIFT, '<'), Map.entry(Kind.RIGHT_SHIFT, '>'), Map.entry(Kind.UNSIGNED_RIGHT_SHIFT, 'u'));
  private static final Map<TypeKind, String> NUMBERS =
      Map.of(TypeKind.INT, "Int", TypeKind.LONG, "Long", TypeKind.FLOAT, "Float", TypeKind.DOUBLE, "Double");

  final Unit unit;
  final Edits edits;
  final Points points;
  final Wording wording;
  /** Set inside methods, constructors and lambdas. */
  boolean counts;

  Expressions(Unit unit) {
    this.unit = unit;
    edits = new Edits(unit.text);
    points = new Points(unit);
    wording = new Wording(unit);
  }

  Splice splice(Purpose purpose, Tree tree) {
    return edits.splice(purpose, unit.start(tree));
  }

  boolean isLive(Tree tree) {
    return tree != null && counts && unit.isWritten(tree) && !unit.isConstant(tree);
  }

  @Override
  public Void visitAnnotation(AnnotationTree tree, Void nothing) {
    return null;
  }

  @Override
  public Void visitConditionalExpression(ConditionalExpressionTree tree, Void nothing) {
    condition(tree.getCondition());
    scan(tree.getTrueExpression(), null);
    return scan(tree.getFalseExpression(), null);
  }

  @Override
  public Void visitUnary(UnaryTree tree, Void nothing) {
    if (tree.getKind() != Kind.LOGICAL_COMPLEMENT) return super.visitUnary(tree, null);
    condition(tree.getExpression());
    return null;
  }

  @Override
  public Void visitBinary(BinaryTree tree, Void nothing) {
    if (!isLive(tree)) return super.visitBinary(tree, null);
    if (isJunction(tree) || COMPARISONS.containsKey(tree.getKind())) condition(tree);
    else if (!arithmetic(tree)) super.visitBinary(tree, null);
    return null;
  }

  private static boolean isJunction(Tree tree) {
    return tree.getKind() == Kind.CONDITIONAL_AND || tree.getKind() == Kind.CONDITIONAL_OR;
  }

  /** Gives each operand of && and || two branches. */
  void condition(ExpressionTree whole) {
    ExpressionTree tree = Unit.bare(whole);
    if (!isLive(tree) || tree.getKind() == Kind.LOGICAL_COMPLEMENT) {
      scan(tree, null);
    } else if (isJunction(tree)) {
      condition(((BinaryTree) tree).getLeftOperand());
      condition(((BinaryTree) tree).getRightOperand());
    } else if (tree instanceof InstanceOfTree && Unit.newer(tree, "getPattern") != null) {
      pattern((InstanceOfTree) tree);
    } else {
      Splice splice = splice(Purpose.COUNT, tree);
      splice.insert(unit.start(tree), " " + HOOK + "test(" + points.decision(unit.start(tree), true, wording.of(tree)) + ",");
      if (!(tree instanceof BinaryTree)) scan(tree, null);
      else if (!comparison((BinaryTree) tree)) super.visitBinary((BinaryTree) tree, null);
      splice.insert(unit.end(tree), ")");
    }
  }

  private void pattern(InstanceOfTree tree) {
    ExpressionTree subject = tree.getExpression();
    Tree type = tree.getType() == null ? Unit.<Tree>newer(tree, "getPattern") : tree.getType();
    Splice splice = splice(Purpose.COUNT, tree);
    splice.insert(unit.start(subject), " " + HOOK + "is(" + points.decision(unit.start(tree), false, wording.of(tree)) + ",");
    scan(subject, null);
    splice.insert(unit.end(subject), "," + unit.erasureOf(type) + ".class)");
  }

  private boolean comparison(BinaryTree tree) {
    String operator = COMPARISONS.get(tree.getKind());
    String family = operator == null ? null : familyOf(tree.getLeftOperand(), tree.getRightOperand());
    if (family == null || !hasWrittenOperands(tree)) return false;
    boolean isEquality = tree.getKind() == Kind.EQUAL_TO || tree.getKind() == Kind.NOT_EQUAL_TO;
    // Two boxes are compared by identity.
    if (isEquality && !unit.kindOf(tree.getLeftOperand()).isPrimitive() && !unit.kindOf(tree.getRightOperand()).isPrimitive()) return false;
    int boundary = isEquality ? -1 : points.difference(unit.end(tree.getLeftOperand()));
    operands(tree, "compare" + family + "(" + boundary + ",\"" + operator + "\",");
    return true;
  }

  private String familyOf(ExpressionTree left, ExpressionTree right) {
    Set<TypeKind> kinds = EnumSet.of(unit.unboxedKindOf(left), unit.unboxedKindOf(right));
    if (WHOLE.containsAll(kinds)) return kinds.contains(TypeKind.CHAR) ? "Char" : "Long";
    if (!kinds.stream().allMatch(kind -> WHOLE.contains(kind) || NUMBERS.containsKey(kind))) return null;
    // A whole number is rounded to meet a float, which a comparison of doubles would not do.
    boolean rounds = !kinds.contains(TypeKind.DOUBLE) && kinds.size() == 2;
    boolean isSmall = unit.textOf(left).matches("\\d{1,6}") || unit.textOf(right).matches("\\d{1,6}");
    return rounds && !isSmall ? null : "Double";
  }

  private boolean arithmetic(BinaryTree tree) {
    Character operator = ARITHMETIC.get(tree.getKind());
    String family = NUMBERS.get(unit.kindOf(tree));
    if (operator == null || family == null || !hasWrittenOperands(tree)) return false;
    // Only a shift can have an operand that is wider than its result.
    if (family.equals("Int") && unit.unboxedKindOf(tree.getRightOperand()) == TypeKind.LONG) return false;
    operands(tree, "compute" + family + "(" + points.difference(unit.end(tree.getLeftOperand())) + ",'" + operator + "',");
    return true;
  }

  private boolean hasWrittenOperands(BinaryTree tree) {
    return unit.isWritten(tree.getLeftOperand()) && unit.isWritten(tree.getRightOperand());
  }

  /** Turns `a op b` into a call that takes both. */
  private void operands(BinaryTree tree, String opening) {
    Splice splice = splice(Purpose.SEARCH, tree);
    splice.insert(unit.start(tree), " " + HOOK + opening);
    scan(tree.getLeftOperand(), null);
    splice.replace(unit.end(tree.getLeftOperand()), unit.start(tree.getRightOperand()), ",");
    scan(tree.getRightOperand(), null);
    splice.insert(unit.end(tree), ")");
  }
}
