package peaberry.runtime;

/** Which mutant is on, and whether it has run. */
public final class Switch {
  static final int OPERATION = 0xff;

  static boolean isFixed;
  static int site = -1;
  static int code;
  private static boolean ran;
  private static boolean ranInInitialiser;

  private Switch() {}

  /** Turns on one point of a site, or none if both are negative. */
  public static void set(int newSite, int newPoint) {
    site = newSite;
    code = newPoint < 0 ? 0 : Probe.codes[newPoint];
    ran = false;
    ranInInitialiser = false;
  }

  /** Promises that neither the switch nor the probe will change while this JVM runs tests. */
  public static void fix() {
    isFixed = true;
  }

  /** Returns the mutant's operation, as evidence that it was in force. */
  static int fire() {
    ran = true;
    if (Initialisers.depth > 0) {
      ranInInitialiser = true;
    }
    return code & OPERATION;
  }

  public static boolean ran() {
    return ran;
  }

  public static boolean ranInInitialiser() {
    return ranInInitialiser;
  }
}
