package testloop.lab;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.DoWhileLoopTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A class file knows the lines that hold code, such as a closing brace or the third of a chain of calls. This gives, for
 * each, the lines on which the statements, conditions and arms begin that the code belongs to.
 */
final class Anchors extends TreeScanner<Void, Integer> {
  private static final int NONE = 0;

  private final Source source;
  private final Map<Integer, Set<Integer>> anchors = new HashMap<>();
  /** The line of a `case` whose first statement is yet to come. */
  private int label = NONE;

  Anchors(Source source) {
    this.source = source;
  }

  void reply() {
    scan(source.root.getTypeDecls(), NONE);
    anchors.forEach((line, all) -> Wire.reply("line", line, all.stream().map(String::valueOf).collect(Collectors.joining(" "))));
  }

  @Override
  public Void scan(Tree tree, Integer around) {
    if (tree == null || source.end(tree) < 0) return null;
    if (tree instanceof BlockTree || tree instanceof ClassTree) return tree.accept(this, NONE);
    int first = source.lineAt(source.start(tree));
    int anchor = tree instanceof StatementTree ? first : around;
    link(first, anchor);
    if (tree instanceof ExpressionTree && source.text.charAt(source.end(tree) - 1) != '}') link(source.lineAt(source.end(tree) - 1), anchor);
    if (tree instanceof StatementTree) {
      link(first, label);
      label = NONE;
    }
    return tree.accept(this, anchor);
  }

  private void link(int line, int anchor) {
    if (anchor != NONE) anchors.computeIfAbsent(line, any -> new TreeSet<>()).add(anchor);
  }

  private void scanAsItsOwn(Tree tree) {
    scan(tree, source.lineAt(source.start(tree)));
  }

  @Override
  public Void visitMethod(MethodTree method, Integer around) {
    return scan(method.getBody(), NONE);
  }

  @Override
  public Void visitCase(CaseTree arm, Integer around) {
    int line = source.lineAt(source.start(arm));
    label = line;
    super.visitCase(arm, line);
    label = NONE;
    return null;
  }

  @Override
  public Void visitDoWhileLoop(DoWhileLoopTree loop, Integer around) {
    scanAsItsOwn(loop.getCondition());
    return super.visitDoWhileLoop(loop, around);
  }

  @Override
  public Void visitConditionalExpression(ConditionalExpressionTree choice, Integer around) {
    for (Tree arm : new Tree[] {choice.getTrueExpression(), choice.getFalseExpression()}) {
      link(source.lineAt(source.start(arm)), source.lineAt(source.start(arm)));
    }
    return super.visitConditionalExpression(choice, around);
  }

  @Override
  public Void visitLambdaExpression(LambdaExpressionTree lambda, Integer around) {
    int line = source.lineAt(source.start(lambda.getBody()));
    if (lambda.getBody() instanceof ExpressionTree) link(line, line);
    return scan(lambda.getBody(), around);
  }
}
