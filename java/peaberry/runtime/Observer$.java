package peaberry.runtime;

/** The hooks that show what a test sees, and what methods leave behind. They change nothing. */
public final class Observer$ {
  /** Hears from the hooks while a run is observed. */
  public interface Listener {
    void see(int sight, Object value);

    /** A method in which the watched site was passed is about to end. */
    void leave(Object[] state);
  }

  private static volatile Listener listener;
  private static int watchedSite = -1;

  private Observer$() {}

  /** Methods are followed only while the probe records, and for a site that is not negative. */
  public static void listen(Listener newListener, int site) {
    listener = newListener;
    watchedSite = site;
  }

  public static <T> T see(int sight, T value) {
    Listener current = listener;
    if (current != null) {
      current.see(sight, value);
    }
    return value;
  }

  public static boolean see(int sight, boolean value) {
    return see(sight, Boolean.valueOf(value));
  }

  public static byte see(int sight, byte value) {
    return see(sight, Byte.valueOf(value));
  }

  public static short see(int sight, short value) {
    return see(sight, Short.valueOf(value));
  }

  public static char see(int sight, char value) {
    return see(sight, Character.valueOf(value));
  }

  public static int see(int sight, int value) {
    return see(sight, Integer.valueOf(value));
  }

  public static long see(int sight, long value) {
    return see(sight, Long.valueOf(value));
  }

  public static float see(int sight, float value) {
    return see(sight, Float.valueOf(value));
  }

  public static double see(int sight, double value) {
    return see(sight, Double.valueOf(value));
  }

  /** How often the watched site has been passed. */
  public static long passes() {
    return watchedSite < 0 ? 0 : Probe.hits[watchedSite];
  }

  public static void leave(Object... state) {
    Listener current = listener;
    if (current != null) {
      current.leave(state);
    }
  }
}
