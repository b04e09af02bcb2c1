package testloop.lab;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.util.List;

/** A parsed file. */
final class Source {
  final String text;
  final CompilationUnitTree root;
  private final SourcePositions positions;

  Source(Javac javac, String text) throws IOException {
    JavacTask task = javac.task(List.of(javac.fileOf(text)), false, error -> {});
    this.text = text;
    root = task.parse().iterator().next();
    positions = Trees.instance(task).getSourcePositions();
  }

  int start(Tree tree) {
    return (int) positions.getStartPosition(root, tree);
  }

  /** Negative for what the parser has added. */
  int end(Tree tree) {
    return (int) positions.getEndPosition(root, tree);
  }

  int lineAt(int offset) {
    return (int) root.getLineMap().getLineNumber(offset);
  }
}
