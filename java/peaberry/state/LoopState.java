package peaberry.state;

import java.util.Iterator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;

/** Hashes all that a loop can see: its variables, what they hold, and the static state. */
public final class LoopState implements Function<Object[], Long> {
  private static final int MAX_OBJECTS = 2_000;

  /** The worker's own, and the one that runs the tests. */
  private static final int OUR_THREADS = 2;

  /** They are closeable, but hold all their state themselves. */
  private static final Set<Class<?>> IN_MEMORY =
      Set.of(java.io.StringReader.class, java.io.BufferedReader.class, java.io.StringWriter.class);

  private static final Set<Class<?>> ANSWERING =
      Set.of(
          Iterable.class,
          Iterator.class,
          Map.class,
          Map.Entry.class,
          CharSequence.class,
          Readable.class,
          Number.class,
          Comparable.class);

  private final Snapshot snapshot;
  private final Set<String> predictableClasses;
  private boolean isOpaque;

  /** The classes are those of the project whose code is known to read no clock, file or chance. */
  public LoopState(Snapshot snapshot, Set<String> predictableClasses) {
    this.snapshot = snapshot;
    this.predictableClasses = predictableClasses;
  }

  /** Null where something else could end the loop. */
  @Override
  public Long apply(Object[] variables) {
    if (Thread.activeCount() > OUR_THREADS || snapshot.missesCollections()) {
      return null;
    }
    isOpaque = false;
    Digest digest = snapshot.digestOfChanges("", this::nature, MAX_OBJECTS);
    digest.add(-1, Cell.of(variables));
    return isOpaque || !digest.isComplete() ? null : Long.valueOf(digest.value());
  }

  private Nature nature(Object object) {
    Class<?> type = object.getClass();
    Nature nature = IN_MEMORY.contains(type) ? Nature.OPEN : snapshot.nature(object);
    boolean isKnown =
        type.getClassLoader() == null
            || type.isArray()
            || predictableClasses.contains(type.getName());
    // These call comparators, which are not known to be predictable.
    boolean sorts = object instanceof SortedMap || object instanceof PriorityQueue;
    isOpaque |= sorts || (nature == Nature.LIVE || !isKnown) && canAnswer(object);
    return isOpaque ? Nature.FIXED : nature;
  }

  /** Whether code that is predictable by its text could learn anything from this object. */
  private boolean canAnswer(Object object) {
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      if (predictableClasses.contains(type.getName())) {
        return true;
      }
    }
    return ANSWERING.stream().anyMatch(it -> it.isInstance(object))
        || object instanceof Appendable && object.getClass().getClassLoader() != null;
  }
}
