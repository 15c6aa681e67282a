package peaberry.runtime;

/** Counts loop iterations, and stops a test that goes past its budget. */
public final class Loops {
  static long left = Long.MAX_VALUE;
  private static long budget = Long.MAX_VALUE;
  private static Runnable onRunaway;
  private static volatile boolean ranAway;

  private Loops() {}

  public static void limit(long iterations, Runnable listener) {
    budget = iterations;
    left = iterations;
    onRunaway = listener;
    ranAway = false;
  }

  /** Refills the budget and returns how much was used. After a runaway it stays empty. */
  public static long restart() {
    long used = budget - left;
    left = ranAway ? 0 : budget;
    return used;
  }

  static void exhausted() {
    if (!ranAway) {
      ranAway = true;
      onRunaway.run();
    }
    throw new Runaway();
  }

  /** Every later iteration throws it again, so a loop that catches it ends too. */
  private static final class Runaway extends Error {
    private static final long serialVersionUID = 1;

    Runaway() {
      super("the loop budget ran out", null, false, false);
    }
  }
}
