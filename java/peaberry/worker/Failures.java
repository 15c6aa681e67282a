package peaberry.worker;

import static peaberry.wire.Json.object;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Describes what a test threw as the program alone would have, with nothing of its runners. */
final class Failures {
  /** It also ends a chain of causes that is a cycle. */
  private static final int MAX_CAUSES = 8;

  private Failures() {}

  /** The exception and its causes, each with its class, its message and its frames. */
  static List<Object> describe(Throwable thrown, Predicate<String> isProjectClass) {
    List<Object> chain = new ArrayList<>();
    for (Throwable it = thrown; it != null && chain.size() < MAX_CAUSES; it = it.getCause()) {
      List<String> frames = new ArrayList<>();
      int needed = 0;
      for (StackTraceElement frame : it.getStackTrace()) {
        String owner = frame.getClassName();
        boolean isOwn = isProjectClass.test(owner);
        if (!isOwn && owner.startsWith("org.junit.platform.launcher.")) {
          break;
        }
        if (isOwn || !owner.startsWith("peaberry.") && !owner.startsWith("jdk.internal.reflect.")) {
          frames.add(frame.toString());
        }
        needed = isOwn ? frames.size() : needed;
      }
      chain.add(
          object(
              "class",
              it.getClass().getName(),
              "message",
              message(it),
              "frames",
              needed > 0 ? frames.subList(0, needed) : frames));
    }
    return chain;
  }

  private static String message(Throwable thrown) {
    try {
      String message = thrown.getMessage();
      return message == null
          ? null
          : message.replaceAll("peaberry\\.worker\\.ProjectLoader @\\p{XDigit}+", "'app'");
    } catch (RuntimeException | Error brokenMessage) {
      return null;
    }
  }
}
