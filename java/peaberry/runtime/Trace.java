package peaberry.runtime;

import java.lang.reflect.Array;

/** The hooks of traced classes. A place is a line of a method, or empty for the caller's. */
public final class Trace {
  /** Hears from the hooks while a test is traced. */
  public interface Listener {
    void line(String place);

    void leave();

    void access(String place, boolean isWrite, String name, Object value);

    void element(String place, boolean isWrite, Object array, int index, Object value);
  }

  private static volatile Listener listener;

  /** An access that counts only once it has not thrown. */
  private static final ThreadLocal<Runnable> PENDING = new ThreadLocal<>();

  private Trace() {}

  public static void listen(Listener newListener) {
    listener = newListener;
  }

  public static void line(String place) {
    Listener current = listener;
    if (current != null) {
      current.line(place);
    }
  }

  public static void leave() {
    Listener current = listener;
    if (current != null) {
      current.leave();
    }
  }

  /** The access is a letter for its kind, the type's descriptor letter, and the name. */
  public static void see(Object value, String place, String access) {
    Listener current = listener;
    if (current != null) {
      char kind = access.charAt(0);
      Runnable tell = () -> current.access(place, kind != 'r', access.substring(2), value);
      if (kind == 'p') {
        PENDING.set(tell);
      } else {
        tell.run();
      }
    }
  }

  public static void see(int value, String place, String access) {
    if (listener != null) {
      char type = access.charAt(1);
      Object boxed = value;
      see(type == 'Z' ? (Object) (value != 0) : type == 'C' ? (char) value : boxed, place, access);
    }
  }

  public static void see(long value, String place, String access) {
    see((Object) value, place, access);
  }

  public static void see(float value, String place, String access) {
    see((Object) value, place, access);
  }

  public static void see(double value, String place, String access) {
    see((Object) value, place, access);
  }

  public static void element(Object array, int index, String place, String kind) {
    Listener current = listener;
    if (current != null) {
      PENDING.set(
          () -> current.element(place, kind.equals("w"), array, index, Array.get(array, index)));
    }
  }

  public static void done() {
    Runnable pending = listener == null ? null : PENDING.get();
    if (pending != null) {
      PENDING.remove();
      pending.run();
    }
  }
}
