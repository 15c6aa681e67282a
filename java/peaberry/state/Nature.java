package peaberry.state;

import java.util.List;
import java.util.function.Predicate;

/** How far the objects of a class can be saved and put back. */
enum Nature {
  /** Never changes, and has a hash code of its contents. */
  VALUE,
  /** Never changes in a way that matters. */
  FIXED,
  /** The project's own, an array or a JDK container: saved, whatever it holds. */
  OPEN,
  /** A library's: saved only if nothing that it holds is live. */
  FOREIGN,
  /** Tied to threads, the collector or the system, so its old contents would be wrong. */
  LIVE;

  private static final List<Class<?>> VALUES =
      List.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          java.math.BigInteger.class,
          java.math.BigDecimal.class,
          java.util.Locale.class,
          java.util.UUID.class,
          java.io.File.class,
          java.net.URI.class,
          Class.class);

  private static final List<Class<?>> LIVE_TYPES =
      List.of(
          Thread.class,
          ThreadGroup.class,
          ThreadLocal.class,
          ClassLoader.class,
          AutoCloseable.class,
          java.lang.ref.Reference.class,
          java.lang.ref.ReferenceQueue.class,
          java.nio.Buffer.class,
          java.util.WeakHashMap.class,
          java.util.Timer.class,
          java.util.concurrent.Executor.class,
          java.util.concurrent.BlockingQueue.class,
          java.util.concurrent.Future.class,
          java.util.concurrent.locks.Condition.class);

  private static final List<String> FIXED_PREFIXES =
      List.of(
          "java.time.",
          "java.lang.reflect.",
          "java.lang.invoke.",
          "java.lang.Module",
          "java.util.regex.Pattern",
          "java.util.concurrent.locks.",
          "sun.nio.cs.",
          "sun.nio.fs.",
          "sun.reflect.");

  static Nature of(Class<?> type, Predicate<Class<?>> isProjects) {
    String name = type.getName();
    if (VALUES.contains(type)) {
      return VALUE;
    }
    Class<?> base = type;
    while (isProjects.test(base)) {
      base = base.getSuperclass();
    }
    // A project class is live only by what it extends, not by an interface that it implements.
    for (Class<?> live : LIVE_TYPES) {
      if (live.isAssignableFrom(base)) {
        return LIVE;
      }
    }
    if (base != type || type.isArray()) {
      return OPEN;
    }
    if (Enum.class.isAssignableFrom(type) || FIXED_PREFIXES.stream().anyMatch(name::startsWith)) {
      return FIXED;
    }
    boolean container =
        java.util.Collection.class.isAssignableFrom(type)
            || java.util.Map.class.isAssignableFrom(type)
            || name.contains("$")
            || name.startsWith("java.util.concurrent.atomic.");
    return name.startsWith("java.util.") && container ? OPEN : FOREIGN;
  }
}
