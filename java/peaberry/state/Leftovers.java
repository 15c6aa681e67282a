package peaberry.state;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Finds threads and processes that outlive the tests and could disturb the next run. */
public final class Leftovers {
  /** Long enough for a thread that was told to stop to do so. */
  private static final long GRACE_MILLIS = 50;

  /** Idle pools are harmless until tests have leaked very many. */
  private static final int MAX_THREADS = 200;

  private final Set<Thread> ours = threads();

  private static Set<Thread> threads() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    Thread[] threads = new Thread[group.activeCount() + 16];
    return new HashSet<>(Arrays.asList(threads).subList(0, group.enumerate(threads)));
  }

  /** Whether anything in this JVM has used a socket address, as binding and connecting do. */
  public static boolean usedNetwork() {
    return hasUsed("java.net.InetSocketAddress");
  }

  private static boolean hasUsed(String jdkClass) {
    try {
      return !Memory.UNSAFE.shouldBeInitialized(Class.forName(jdkClass, false, null));
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  public boolean exist(Predicate<String> isProjectClass) throws InterruptedException {
    Set<Thread> threads = threads();
    threads.removeAll(ours);
    for (Thread thread : threads) {
      if (runsProjectCode(thread, isProjectClass)) {
        thread.join(GRACE_MILLIS);
        if (runsProjectCode(thread, isProjectClass)) {
          return true;
        }
      }
    }
    return threads.size() > MAX_THREADS
        || hasUsed("java.lang.ProcessImpl")
            && ProcessHandle.current().children().findAny().isPresent();
  }

  private static boolean runsProjectCode(Thread thread, Predicate<String> isProjectClass) {
    StackTraceElement[] frames = thread.getStackTrace();
    // A thread that has only just started has yet to show what it will run.
    if (frames.length <= 2 && thread.getState() == Thread.State.RUNNABLE) {
      return true;
    }
    return Arrays.stream(frames).anyMatch(frame -> isProjectClass.test(frame.getClassName()));
  }
}
