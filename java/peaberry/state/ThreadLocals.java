package peaberry.state;

import java.lang.ref.Reference;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the current thread's thread-locals without running their initial-value code. */
final class ThreadLocals {
  private ThreadLocals() {}

  /** The values that are set, by the position of their variable in the list. */
  static Map<Integer, Object> valuesOf(List<ThreadLocal<?>> variables) {
    Map<Integer, Object> values = new TreeMap<>();
    for (String name : List.of("threadLocals", "inheritableThreadLocals")) {
      Object map = field(Thread.currentThread(), Thread.class, name);
      for (Object entry :
          map == null ? new Object[0] : (Object[]) field(map, map.getClass(), "table")) {
        int index = entry == null ? -1 : variables.indexOf(((Reference<?>) entry).get());
        Object value = index < 0 ? null : field(entry, entry.getClass(), "value");
        if (value != null) {
          values.put(index, value);
        }
      }
    }
    return values;
  }

  private static Object field(Object object, Class<?> owner, String name) {
    return Memory.reference(object, Memory.UNSAFE.objectFieldOffset(owner, name));
  }
}
