package testloop.splice;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** A source file as the compiler understands it. */
final class Unit {
  final String text;
  final CompilationUnitTree root;

  private final JavacTask task;
  private final Trees trees;
  private final TreePath path;
  /** Taken from the parser, since inferring a type, or Lombok, may move the start of a tree. */
  private final Map<Tree, int[]> written = new IdentityHashMap<>();

  Unit(JavacTask task, String text) throws IOException {
    this.task = task;
    this.text = text;
    trees = Trees.instance(task);
    root = task.parse().iterator().next();
    path = new TreePath(root);
    new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void nothing) {
        if (tree == null) return null;
        int start = (int) trees.getSourcePositions().getStartPosition(root, tree);
        int end = (int) trees.getSourcePositions().getEndPosition(root, tree);
        if (0 <= start && start < end) written.put(tree, new int[] {start, end});
        return super.scan(tree, nothing);
      }
    }.scan(root, null);
    task.analyze();
  }

  /** False for what the compiler or Lombok has added. */
  boolean isWritten(Tree tree) {
    return written.containsKey(tree);
  }

  int start(Tree tree) {
    return isWritten(tree) ? written.get(tree)[0] : -1;
  }

  int end(Tree tree) {
    return isWritten(tree) ? written.get(tree)[1] : -1;
  }

  int line(int offset) {
    return (int) root.getLineMap().getLineNumber(offset);
  }

  String textOf(Tree tree) {
    return isWritten(tree) ? text.substring(start(tree), end(tree)) : tree.toString();
  }

  Element elementOf(Tree tree) {
    return trees.getElement(new TreePath(path, tree));
  }

  TypeMirror typeOf(Tree tree) {
    return trees.getTypeMirror(new TreePath(path, tree));
  }

  TypeKind kindOf(Tree tree) {
    TypeMirror type = typeOf(tree);
    return type == null ? TypeKind.NONE : type.getKind();
  }

  /** The same, for a box the kind that it holds. */
  TypeKind unboxedKindOf(Tree tree) {
    try {
      return kindOf(tree) == TypeKind.DECLARED ? task.getTypes().unboxedType(typeOf(tree)).getKind() : kindOf(tree);
    } catch (IllegalArgumentException noBox) {
      return TypeKind.DECLARED;
    }
  }

  String erasureOf(Tree type) {
    return task.getTypes().erasure(typeOf(type)).toString();
  }

  /** A constant expression decides what is reachable, and may narrow without a cast, so it must stay one. */
  boolean isConstant(Tree tree) {
    if (tree instanceof LiteralTree) return tree.getKind() != Tree.Kind.NULL_LITERAL;
    if (tree instanceof ParenthesizedTree) return isConstant(((ParenthesizedTree) tree).getExpression());
    if (tree instanceof TypeCastTree) return isConstant(((TypeCastTree) tree).getExpression());
    if (tree instanceof UnaryTree) return isConstant(((UnaryTree) tree).getExpression());
    if (tree instanceof BinaryTree) {
      return isConstant(((BinaryTree) tree).getRightOperand()) && isConstant(((BinaryTree) tree).getLeftOperand());
    }
    if (tree instanceof ConditionalExpressionTree) {
      ConditionalExpressionTree choice = (ConditionalExpressionTree) tree;
      return isConstant(choice.getCondition()) && isConstant(choice.getTrueExpression()) && isConstant(choice.getFalseExpression());
    }
    boolean isName = tree.getKind() == Tree.Kind.IDENTIFIER || tree.getKind() == Tree.Kind.MEMBER_SELECT;
    Element named = isName ? elementOf(tree) : null;
    return named instanceof VariableElement && ((VariableElement) named).getConstantValue() != null;
  }

  static ExpressionTree bare(ExpressionTree tree) {
    return tree instanceof ParenthesizedTree ? bare(((ParenthesizedTree) tree).getExpression()) : tree;
  }

  /** A part of the syntax that JDK 11, which must compile this file too, does not have. Null there. */
  @SuppressWarnings("unchecked")
  static <T> T newer(Tree tree, String getter) {
    try {
      return (T) tree.getKind().asInterface().getMethod(getter).invoke(tree);
    } catch (ReflectiveOperationException absent) {
      return null;
    }
  }
}
