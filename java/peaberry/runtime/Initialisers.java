package peaberry.runtime;

import java.util.ArrayList;
import java.util.List;

/** Called at both ends of every static initialiser in the project. */
public final class Initialisers {
  /** Hears of the outermost initialiser only: inner classes may change until it ends. */
  public interface Listener {
    void initialising();

    void initialised(List<Class<?>> classes);
  }

  static int depth;
  private static Listener listener;
  private static final List<Class<?>> FINISHED = new ArrayList<>();

  private Initialisers() {}

  public static synchronized void listen(Listener newListener) {
    listener = newListener;
  }

  public static synchronized void begin() {
    if (depth++ == 0 && listener != null) {
      listener.initialising();
    }
  }

  public static synchronized void end(Class<?> type) {
    FINISHED.add(type);
    Probe.attribute(Math.max(depth, 1), type.getName());
    if (depth > 1) {
      depth--;
    } else {
      settle();
    }
  }

  /** Closes the books, and tells whether an initialiser was still open, as one that threw is. */
  public static synchronized boolean settle() {
    boolean open = depth > 0;
    depth = 0;
    if (listener != null && (open || !FINISHED.isEmpty())) {
      listener.initialised(FINISHED);
    }
    FINISHED.clear();
    return open;
  }
}
