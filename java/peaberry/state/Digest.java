package peaberry.state;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Function;

/** A hash of object graphs by their contents. It calls none of the project's code. */
final class Digest {
  /** This many elements of an array cost as much as one object. */
  private static final int ELEMENTS_PER_OBJECT = 32;

  private final Map<Object, Integer> saved;
  private final Function<Object, Nature> natures;
  private final Map<Object, Integer> seen = new IdentityHashMap<>();
  private final int maxObjects;
  private long elements;
  private long hash;

  /** Objects that are saved count by their number, since their own cells show their changes. */
  Digest(Map<Object, Integer> saved, Function<Object, Nature> natures, int maxObjects) {
    this.maxObjects = maxObjects;
    this.saved = saved;
    this.natures = natures;
  }

  static long mix(long hash, long value) {
    return Long.rotateLeft((hash ^ value) * 0x9E3779B97F4A7C15L + 1, 29);
  }

  /** A graph too large to follow is taken to differ from every other. */
  long value() {
    return isComplete() ? hash : System.nanoTime();
  }

  boolean isComplete() {
    return seen.size() + elements / ELEMENTS_PER_OBJECT <= maxObjects;
  }

  void add(long label, Cell root) {
    hash = mix(hash, label);
    Deque<Cell> pending = new ArrayDeque<>();
    for (Cell cell = root; cell != null && isComplete(); cell = pending.poll()) {
      hash = mix(hash, cell.primitiveHash());
      for (Object object : cell.references()) {
        hash = mix(hash, object == null ? 0 : visit(object, pending));
      }
    }
  }

  private long visit(Object object, Deque<Cell> pending) {
    Nature nature = natures.apply(object);
    if (nature == Nature.VALUE || object instanceof Enum) {
      return object.hashCode();
    }
    Integer number = saved.containsKey(object) ? saved.get(object) : seen.get(object);
    if (number != null) {
      return number;
    }
    seen.put(object, -seen.size() - 1);
    if (nature == Nature.OPEN || nature == Nature.FOREIGN) {
      elements += object.getClass().isArray() ? Array.getLength(object) : 0;
      if (isComplete()) {
        pending.add(Cell.of(object));
      }
    } else if (object instanceof java.time.temporal.TemporalAccessor
        || object instanceof java.time.temporal.TemporalAmount
        || object instanceof java.nio.file.Path
        || object instanceof java.util.regex.Pattern) {
      return object.toString().hashCode();
    }
    return object.getClass().getName().hashCode();
  }
}
