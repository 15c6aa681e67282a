package peaberry.worker;

import static peaberry.wire.Json.object;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import peaberry.runtime.Observer$;
import peaberry.state.Contents;
import peaberry.state.Snapshot;
import peaberry.suite.Selection;

/** Takes down what one request's tests see: a hash of each value, and the wanted ones in full. */
final class Witness implements Observer$.Listener {
  // Bounds on the work for one request. Past them its account is incomplete.
  private static final int MAX_PARTS = 3_000_000;
  private static final int MAX_SIGHTINGS = 50_000;
  private static final int MAX_EXITS = 1_000;

  private final Snapshot snapshot;
  private final Set<String> wanted;
  private final Map<Integer, Integer> counts = new HashMap<>();
  private final List<Object> sightings = new ArrayList<>();
  private final List<Object> exits = new ArrayList<>();
  private boolean isComplete = true;
  private int parts;

  Witness(Snapshot snapshot, List<String> wanted) {
    this.snapshot = snapshot;
    this.wanted = new HashSet<>(wanted);
  }

  @Override
  public synchronized void see(int sight, Object value) {
    if (parts > MAX_PARTS || sightings.size() > MAX_SIGHTINGS) {
      isComplete = false;
      return;
    }
    String key = sight + "#" + counts.merge(sight, 1, Integer::sum);
    note(key, new Contents(snapshot, isWanted(key)).of(value));
  }

  private boolean isWanted(String key) {
    return wanted.contains(key) || wanted.contains("*#");
  }

  private void note(String key, Contents contents) {
    parts += contents.parts;
    isComplete &= contents.isComplete();
    sightings.add(new Object[] {key, contents.hash, contents.lines});
  }

  @Override
  public synchronized void leave(Object[] state) {
    if (exits.size() < MAX_EXITS) {
      List<Long> hashes = new ArrayList<>();
      for (Object value : state) {
        hashes.add(new Contents(snapshot, false).of(value).hash);
      }
      // Above this frame are the hook's, the method's and its callers'.
      StackTraceElement[] stack = new Throwable().getStackTrace();
      exits.add(
          object(
              "method",
              name(stack[2]),
              "caller",
              name(stack[Math.min(3, stack.length - 1)]),
              "depth",
              stack.length,
              "hashes",
              hashes));
    }
  }

  private static String name(StackTraceElement frame) {
    return frame.getClassName() + "#" + frame.getMethodName();
  }

  /** A test can also read static fields. Those are known by the name of their class. */
  synchronized Object account(boolean withStatics) {
    if (withStatics) {
      Set<String> classes = snapshot.changedClasses();
      wanted.stream().filter(key -> !key.contains("#")).forEach(classes::add);
      for (String name : classes) {
        note(name, new Contents(snapshot, isWanted(name)).ofStatics(Selection.load(name)));
      }
    }
    return object("sightings", sightings, "exits", exits, "is_complete", isComplete);
  }
}
