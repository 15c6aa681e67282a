package peaberry.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** Counts loop iterations, and stops a test that goes past its budget or repeats its state. */
public final class Loops {
  /** States are compared for this many iterations at a time, and ever more rarely. */
  private static final long WATCHED_ITERATIONS = 20_000;

  private static final int STATES_PER_WATCH = 300;
  private static final int PAUSE_FACTOR = 30;

  /** A test that loops more than usual looks for an order to stop, no more often than this. */
  private static final long POLL_ITERATIONS = 128;

  private static final long POLL_NANOS = 50_000_000;

  static long left = Long.MAX_VALUE;

  /** An iteration needs a closer look once fewer than this are left. */
  static long alarm;

  private static long budget = Long.MAX_VALUE;
  private static long firstWatch = Long.MAX_VALUE;
  private static long watchFrom;
  private static int statesLeft;
  private static Function<Object[], Long> stateOf;
  private static Consumer<String> listener;
  private static BooleanSupplier isOutOfTime = () -> false;
  private static long polledAt = System.nanoTime();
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

  /** Ending a slow loop from within spares the JVM, and all that it has loaded. */
  public static void stopWhen(BooleanSupplier outOfTime) {
    isOutOfTime = outOfTime;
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
    statesLeft = STATES_PER_WATCH;
    setAlarm();
  }

  private static void setAlarm() {
    alarm = Math.max(budget - watchFrom, isExcessive ? Math.max(left - POLL_ITERATIONS, 0) : 0);
  }

  private static boolean poll() {
    long now = System.nanoTime();
    if (now - polledAt < POLL_NANOS) {
      return false;
    }
    polledAt = now;
    return isOutOfTime.getAsBoolean();
  }

  /** Whether the loop is to show its state. */
  static boolean alarmed() {
    if (left < 0 || isExcessive && poll()) {
      runAway();
    }
    if (budget - left <= watchFrom) {
      setAlarm();
      return false;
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
