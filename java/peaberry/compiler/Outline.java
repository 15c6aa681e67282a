package peaberry.compiler;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreePath;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The nodes of one file in source order. It is taken straight after parsing, so it has nothing that
 * javac or a processor adds. Children come from the tree interfaces' getters, which covers syntax
 * newer than this code.
 */
final class Outline {
  /** One node, whose role is the name of the parent's getter. */
  static final class Node {
    TreePath path;
    String role;
    int parent;
    int start;
    int end;
  }

  private static final Map<Tree.Kind, List<Method>> GETTERS = new EnumMap<>(Tree.Kind.class);

  final List<Node> nodes = new ArrayList<>();
  int depth;
  private final CompilationUnitTree unit;
  private final SourcePositions positions;
  // Declarations share their types and modifiers, and some getters repeat others.
  private final Set<Tree> claimed = Collections.newSetFromMap(new IdentityHashMap<>());

  Outline(CompilationUnitTree unit, SourcePositions positions, int length)
      throws ReflectiveOperationException {
    this.unit = unit;
    this.positions = positions;
    Node root = new Node();
    root.path = new TreePath(unit);
    root.role = "";
    root.end = length;
    add(root, 0);
  }

  private void add(Node node, int level) throws ReflectiveOperationException {
    int index = nodes.size();
    nodes.add(node);
    depth = Math.max(depth, level);
    List<Node> children = new ArrayList<>();
    collect(node.path, children);
    children.sort(Comparator.comparingInt(child -> child.start));
    for (Node child : children) {
      child.parent = index;
      add(child, level + 1);
    }
  }

  private void collect(TreePath path, List<Node> children) throws ReflectiveOperationException {
    for (Method getter : getters(path.getLeaf().getKind())) {
      Object value = getter.invoke(path.getLeaf());
      for (Object item : value instanceof List ? (List<?>) value : Collections.singleton(value)) {
        if (!(item instanceof Tree) || !claimed.add((Tree) item)) {
          continue;
        }
        Node child = new Node();
        child.path = new TreePath(path, (Tree) item);
        child.role = getter.getName().substring("get".length());
        child.start = (int) positions.getStartPosition(unit, (Tree) item);
        child.end = (int) positions.getEndPosition(unit, (Tree) item);
        if (child.start >= 0 && child.end > child.start) {
          children.add(child);
        } else {
          collect(child.path, children);
        }
      }
    }
  }

  private static List<Method> getters(Tree.Kind kind) {
    return GETTERS.computeIfAbsent(
        kind,
        unused -> {
          List<Method> getters = new ArrayList<>();
          for (Method method :
              kind.asInterface() == null ? new Method[0] : kind.asInterface().getMethods()) {
            Class<?> result = method.getReturnType();
            if (method.getParameterCount() == 0
                && (result == List.class || Tree.class.isAssignableFrom(result))) {
              getters.add(method);
            }
          }
          getters.sort(Comparator.comparing(Method::getName));
          return getters;
        });
  }
}
