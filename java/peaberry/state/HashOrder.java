package peaberry.state;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * Tells whether code goes through a hash map, whose order no test may rely on. A map makes its
 * views on first use, so a view that is taken away and comes back shows that.
 */
public final class HashOrder {
  private static final long[] VIEWS = {
    Memory.UNSAFE.objectFieldOffset(java.util.AbstractMap.class, "keySet"),
    Memory.UNSAFE.objectFieldOffset(java.util.AbstractMap.class, "values"),
    Memory.UNSAFE.objectFieldOffset(HashMap.class, "entrySet")
  };

  private static final long MAP_OF_SET = Memory.UNSAFE.objectFieldOffset(HashSet.class, "map");

  private final List<HashMap<?, ?>> maps = new ArrayList<>();

  /** Watches the maps that a value holds. */
  public HashOrder(Snapshot snapshot, Object value) {
    for (Object held : new Contents(snapshot, false).of(value).seen) {
      Object map = held instanceof HashSet ? Memory.reference(held, MAP_OF_SET) : held;
      if (map instanceof HashMap && !(map instanceof LinkedHashMap)) {
        maps.add((HashMap<?, ?>) map);
        for (long view : VIEWS) {
          Memory.setReference(map, view, null);
        }
      }
    }
  }

  public boolean wasUsed() {
    for (HashMap<?, ?> map : maps) {
      for (long view : VIEWS) {
        if (map.size() > 1 && Memory.reference(map, view) != null) {
          return true;
        }
      }
    }
    return false;
  }
}
