package peaberry.state;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import peaberry.runtime.Initialisers;
import peaberry.runtime.Switch;

/**
 * All that the project's static fields hold, as their initialisers left it. Putting it back gives
 * each run the state of a new JVM without the cost of one.
 */
public final class Snapshot implements Initialisers.Listener {
  /** A library object that holds more than this is a framework's root, not the project's data. */
  private static final int MAX_FOREIGN_OBJECTS = 10_000;

  private static final Settings AT_START = new Settings();

  final Predicate<Class<?>> isProjects;
  private final Map<Class<?>, Nature> natures = new HashMap<>();
  private final Map<Object, Integer> saved = new IdentityHashMap<>();
  private final Set<Object> unsavable = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<Cell> cells = new ArrayList<>();
  private final List<String> owners = new ArrayList<>();
  private final List<ThreadLocal<?>> threadLocals = new ArrayList<>();
  private final Map<Integer, Cell> changedBeforeInitialiser = new HashMap<>();
  private boolean spoiled;

  public Snapshot(Predicate<Class<?>> isProjects) {
    this.isProjects = isProjects;
    restoreSettings();
    watch(new Settings(), System.class.getName());
  }

  /** Puts back the JVM-wide settings as they were before any test. */
  public static void restoreSettings() {
    AT_START.restore();
  }

  @Override
  public synchronized void initialising() {
    changedBeforeInitialiser.clear();
    for (int i = 0; i < cells.size(); i++) {
      if (cells.get(i).changed()) {
        changedBeforeInitialiser.put(i, cells.get(i).again());
      }
    }
    // The initialiser may read what the mutant wrote, and would keep it for good.
    spoiled |= Switch.ran() && !changedBeforeInitialiser.isEmpty();
  }

  /** An initialiser never runs again, so what it did to other classes' state has to stay. */
  @Override
  public synchronized void initialised(List<Class<?>> classes) {
    for (int i = 0, known = cells.size(); i < known; i++) {
      if (changedBeforeInitialiser.getOrDefault(i, cells.get(i)).changed()) {
        cells.set(i, cells.get(i).again());
        if (i > 0) {
          saveBelow(cells.get(i), owners.get(i));
        }
      }
    }
    classes.forEach(this::add);
  }

  /** Saves the static fields of a class, and all that they hold. */
  public synchronized void add(Class<?> type) {
    Cell statics = Cell.ofStatics(type);
    watch(statics, type.getName());
    saveBelow(statics, type.getName());
  }

  private void watch(Cell cell, String owner) {
    if (cell.canChange()) {
      cells.add(cell);
      owners.add(owner);
    }
  }

  synchronized Nature nature(Object object) {
    return natures.computeIfAbsent(object.getClass(), type -> Nature.of(type, isProjects));
  }

  private void saveBelow(Cell root, String owner) {
    Set<Object> cleared = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Cell> pending = new ArrayDeque<>();
    for (Cell cell = root; cell != null; cell = pending.poll()) {
      for (Object object : cell.references()) {
        if (object == null || saved.containsKey(object) || unsavable.contains(object)) {
          continue;
        }
        Nature nature = nature(object);
        if (nature == Nature.OPEN || nature == Nature.FOREIGN && isSelfContained(object, cleared)) {
          saved.put(object, saved.size());
          Cell child = Cell.of(object);
          watch(child, owner);
          pending.add(child);
        } else if (nature == Nature.FOREIGN || nature == Nature.LIVE) {
          unsavable.add(object);
          if (object instanceof ThreadLocal) {
            threadLocals.add((ThreadLocal<?>) object);
          }
        }
      }
    }
  }

  private boolean isSelfContained(Object root, Set<Object> cleared) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> pending = new ArrayDeque<>();
    for (Object object = root; object != null; object = pending.poll()) {
      Nature nature = nature(object);
      if (nature == Nature.LIVE || seen.size() > MAX_FOREIGN_OBJECTS) {
        return false;
      }
      boolean inside =
          nature == Nature.FOREIGN || nature == Nature.OPEN && !isProjects.test(object.getClass());
      if (inside && !cleared.contains(object) && seen.add(object)) {
        for (Object held : Cell.of(object).references()) {
          if (held != null) {
            pending.add(held);
          }
        }
      }
    }
    cleared.addAll(seen);
    return true;
  }

  /** Whether anything differs from what was saved. It must be asked on the tests' thread. */
  public synchronized boolean changed() {
    for (Cell cell : cells) {
      if (cell.changed()) {
        return true;
      }
    }
    return !threadLocals.isEmpty() && !ThreadLocals.valuesOf(threadLocals).isEmpty();
  }

  /** The project's classes whose static fields hold something that has changed. */
  public synchronized Set<String> changedClasses() {
    Set<String> classes = new TreeSet<>();
    for (int i = 1; i < cells.size(); i++) {
      if (cells.get(i).changed()) {
        classes.add(owners.get(i));
      }
    }
    return classes;
  }

  /** A hash of what differs, but for the fields of one test class, which other tests do not see. */
  public long digest(String testClass, int maxObjects) {
    return digestOfChanges(testClass, this::nature, maxObjects).value();
  }

  /** Whether static fields hold collections whose changes go unseen. */
  synchronized boolean missesCollections() {
    return unsavable.stream()
        .anyMatch(it -> it instanceof Iterable || it instanceof Map || it instanceof Readable);
  }

  synchronized Digest digestOfChanges(
      String testClass, Function<Object, Nature> natures, int maxObjects) {
    Digest digest = new Digest(saved, natures, maxObjects);
    for (int i = 0; i < cells.size(); i++) {
      String owner = owners.get(i);
      if (cells.get(i).changed()
          && !owner.equals(testClass)
          && !owner.startsWith(testClass + "$")) {
        digest.add(i, cells.get(i).again());
      }
    }
    ThreadLocals.valuesOf(threadLocals)
        .forEach((index, value) -> digest.add(~index, Cell.of(new Object[] {value})));
    return digest;
  }

  /** Puts everything back, and tells whether that removed every trace of the mutant. */
  public synchronized boolean restore() {
    for (Cell cell : cells) {
      if (cell.changed()) {
        cell.restore();
      }
    }
    return !spoiled;
  }
}
