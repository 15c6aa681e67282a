package peaberry.state;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The application contexts that Spring keeps from one test to the next. */
public final class Contexts {
  private static final String PACKAGE = "org.springframework.test.context.";
  private static final Class<?> HOLDER = holder();

  private Contexts() {}

  private static Class<?> holder() {
    try {
      String name = PACKAGE + "cache.DefaultCacheAwareContextLoaderDelegate";
      return Class.forName(name, false, ClassLoader.getSystemClassLoader());
    } catch (ClassNotFoundException | LinkageError noSpring) {
      return null;
    }
  }

  private static Object read(Class<?> type, String name, Object object)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(object);
  }

  /** Null until a test has used it. */
  private static Object cache() throws ReflectiveOperationException {
    return HOLDER == null || Memory.UNSAFE.shouldBeInitialized(HOLDER)
        ? null
        : read(HOLDER, "defaultContextCache", null);
  }

  /** The configurations that have a context, with the one that was used last at the end. */
  private static List<?> keys(Object cache) throws ReflectiveOperationException {
    return cache == null
        ? List.of()
        : new ArrayList<>(((Map<?, ?>) read(cache.getClass(), "contextMap", cache)).keySet());
  }

  /**
   * A number for the context that was used last, or for the root of its hierarchy. Null if none.
   */
  public static Integer latest() {
    try {
      List<?> keys = keys(cache());
      Object root = null;
      for (Object key = keys.isEmpty() ? null : keys.get(keys.size() - 1);
          key != null;
          key = key.getClass().getMethod("getParent").invoke(key)) {
        root = key;
      }
      return root == null ? null : root.hashCode();
    } catch (ReflectiveOperationException | RuntimeException unknownVersion) {
      // Then no context is known, and survivors go to fresh state.
      return null;
    }
  }

  /** Closes them all, and forgets which could not be built. Tells whether that worked. */
  public static boolean close() {
    try {
      Object cache = cache();
      if (cache != null) {
        Class<?> keyType = Class.forName(PACKAGE + "MergedContextConfiguration");
        Class<?> mode =
            Class.forName("org.springframework.test.annotation.DirtiesContext$HierarchyMode");
        Object exhaustive = mode.getField("EXHAUSTIVE").get(null);
        for (Object key : keys(cache)) {
          cache.getClass().getMethod("remove", keyType, mode).invoke(cache, key, exhaustive);
        }
        cache.getClass().getMethod("reset").invoke(cache);
      }
      return true;
    } catch (ReflectiveOperationException | RuntimeException stillOpen) {
      return false;
    }
  }
}
