package testloop.splice;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What holds when a condition is true and when it is false, as a test's name would put it. */
final class Wording {
  private static final int LONGEST = 45;
  private static final String[] IS = {"is", "is not"};
  private static final Map<Tree.Kind, String[]> OPERATORS =
      Map.of(
          Tree.Kind.EQUAL_TO, IS,
          Tree.Kind.NOT_EQUAL_TO, new String[] {"is not", "is"},
          Tree.Kind.LESS_THAN, new String[] {"<", ">="},
          Tree.Kind.LESS_THAN_EQUAL, new String[] {"<=", ">"},
          Tree.Kind.GREATER_THAN, new String[] {">", "<="},
          Tree.Kind.GREATER_THAN_EQUAL, new String[] {">=", "<"});
  private static final Map<String, String[]> METHODS =
      Map.of(
          "equals", IS,
          "equalsIgnoreCase", IS,
          "startsWith", new String[] {"starts with", "does not start with"},
          "endsWith", new String[] {"ends with", "does not end with"},
          "contains", new String[] {"contains", "does not contain"},
          "containsKey", new String[] {"has", "lacks"},
          "matches", new String[] {"matches", "does not match"});
  /** What means nothing outside the method: a subscript, a bit mask, a terse local. */
  private static final Pattern CRYPTIC = Pattern.compile("[\\[&|\\n]|\\+\\+|--|(^|[ (])[a-z]{1,2}\\d?($|[ ),.+-])");
  private static final Pattern SIZE = Pattern.compile("(.*)\\.(length|size)(\\(\\))? (is|<=|is not|>) 0");

  private final Unit unit;

  Wording(Unit unit) {
    this.unit = unit;
  }

  String[] of(ExpressionTree condition) {
    String[] verbs = OPERATORS.get(condition.getKind());
    if (verbs != null) {
      BinaryTree comparison = (BinaryTree) condition;
      return sentences(comparison.getLeftOperand(), verbs, comparison.getRightOperand());
    }
    if (condition instanceof InstanceOfTree && ((InstanceOfTree) condition).getType() != null) {
      InstanceOfTree test = (InstanceOfTree) condition;
      return sentences(test.getExpression(), new String[] {"is a", "is no"}, test.getType());
    }
    if (condition instanceof MethodInvocationTree) {
      MethodInvocationTree call = (MethodInvocationTree) condition;
      if (call.getMethodSelect() instanceof MemberSelectTree) {
        MemberSelectTree callee = (MemberSelectTree) call.getMethodSelect();
        String name = callee.getIdentifier().toString();
        int count = call.getArguments().size();
        if (count == 1 && METHODS.containsKey(name)) return sentences(callee.getExpression(), METHODS.get(name), call.getArguments().get(0));
        if (count == 0 && name.matches("is[A-Z][a-z]+")) {
          String state = name.substring(2).toLowerCase(Locale.ROOT);
          return sentences(callee.getExpression(), new String[] {"is " + state, "is not " + state}, null);
        }
      }
    }
    return sentences(condition, new String[] {"is true", "is false"}, null);
  }

  String ofArm(ExpressionTree selector, ExpressionTree label) {
    return sentences(Unit.bare(selector), IS, label)[0];
  }

  private String[] sentences(Tree subject, String[] verbs, Tree object) {
    boolean isReversed = verbs == IS && object != null && unit.isConstant(subject);
    if (isReversed && !unit.isConstant(object)) return sentences(object, verbs, subject);
    String left = unit.textOf(subject).replace("this.", "");
    String right = object == null ? "" : " " + unit.textOf(object).replace("this.", "");
    if (left.length() + right.length() > LONGEST || CRYPTIC.matcher(left + right).find()) return new String[2];
    return new String[] {plain(left + " " + verbs[0] + right), plain(left + " " + verbs[1] + right)};
  }

  private static String plain(String sentence) {
    Matcher size = SIZE.matcher(sentence);
    if (!size.matches()) return sentence;
    return size.group(1) + (size.group(4).equals("is") || size.group(4).equals("<=") ? " is empty" : " is not empty");
  }
}
