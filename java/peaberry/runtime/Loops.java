package peaberry.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Counts loop iterations, and stops a test that goes past its budget or repeats its state. */
public final class Loops {
  /** States are compared for this many iterations at a time, and ever more rarely. */
  private static final long WATCHED_ITERATIONS = 20_000;

  private static final int STATES_PER_WATCH = 300;
  private static final int PAUSE_FACTOR = 30;

  static long left = Long.MAX_VALUE;

  /** An iteration needs a closer look once fewer than this are left. */
  static long alarm;

  private static long budget = Long.MAX_VALUE;
  private static long firstWatch = Long.MAX_VALUE;
  private static long watchFrom;
  private static int statesLeft;
  private static Function<Object[], Long> stateOf;
  private static Consumer<String> listener;
  private static boolean isExcessive;
  private static volatile boolean ranAway;

  private Loops() {}

  /** The function hashes all that a loop can see, or gives null where it cannot. */
  public static void limit(
      long iterations, long unwatched, Function<Object[], Long> state, Consumer<String> events) {
    budget = iterations;
    firstWatch = unwatched;
    stateOf = state;
    listener = events;
    ranAway = false;
    restart();
  }

  /** Refills the budget and returns how much was used. After a runaway it stays empty. */
  public static long restart() {
    long used = budget - left;
    left = ranAway ? 0 : budget;
    isExcessive = false;
    planWatch(firstWatch);
    return used;
  }

  private static void planWatch(long from) {
    watchFrom = from;
    alarm = Math.max(budget - from, 0);
    statesLeft = STATES_PER_WATCH;
  }

  /** Whether the loop is to show its state. */
  static boolean alarmed() {
    if (left < 0) {
      runAway();
    }
    if (!isExcessive && Switch.ran()) {
      isExcessive = true;
      listener.accept("looping");
    }
    if (statesLeft > 0 && Switch.ran() && budget - left < watchFrom + WATCHED_ITERATIONS) {
      return true;
    }
    planWatch(watchFrom > budget / PAUSE_FACTOR ? budget : watchFrom * PAUSE_FACTOR);
    return false;
  }

  private static void runAway() {
    left = 0;
    if (!ranAway) {
      ranAway = true;
      listener.accept("runaway");
    }
    throw new Runaway();
  }

  /** The states of one execution of one loop. */
  public static final class Watch {
    /** Most inner loops end before this, and so cost no hashing. */
    private static final int PATIENCE = 16;

    /** Twice would do, were these states and not hashes. */
    private static final int SIGHTINGS = 4;

    private Map<Long, Integer> seen;
    private int iterations;

    void see(Object[] variables) {
      if (++iterations > PATIENCE) {
        Long state = stateOf.apply(variables);
        statesLeft = state == null ? 0 : statesLeft - 1;
        seen = seen == null ? new HashMap<>() : seen;
        if (state != null && seen.merge(state, 1, Integer::sum) == SIGHTINGS) {
          runAway();
        }
      }
    }
  }

  /** Every later iteration throws it again, so a loop that catches it ends too. */
  private static final class Runaway extends Error {
    private static final long serialVersionUID = 1;

    Runaway() {
      super("the loop ran away", null, false, false);
    }
  }
}
