package peaberry.worker;

import static peaberry.wire.Json.object;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import peaberry.runtime.Initialisers;
import peaberry.runtime.Loops;
import peaberry.runtime.Probe;
import peaberry.runtime.Switch;
import peaberry.state.Contexts;
import peaberry.suite.Platform;
import peaberry.wire.Channel;

/**
 * Follows one request's tests. A unit is a test method with all its invocations; what happens
 * between units belongs to their class.
 */
final class Recorder implements TestExecutionListener {
  private final Channel channel;
  private final boolean probing;

  /** Zero while the static state is as its initialisers left it. */
  private final LongSupplier state;

  private final Function<Throwable, Object> details;

  final List<Object> mishaps = new ArrayList<>();
  final List<Object> spans = new ArrayList<>();
  final Set<String> annotations = new HashSet<>();
  int tests;
  boolean touchedState;
  boolean brokeInitialiser;
  private TestIdentifier unit;
  private long since = System.nanoTime();

  Recorder(
      Channel channel, boolean probing, LongSupplier state, Function<Throwable, Object> details) {
    this.details = details;
    this.channel = channel;
    this.probing = probing;
    this.state = state;
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    TestSource source = test.getSource().orElse(null);
    if (unit == null && (test.isTest() || source instanceof MethodSource)) {
      closeSpan();
      unit = test;
      channel.send(object("started", test.getUniqueId()));
    } else if (probing && source instanceof ClassSource) {
      try {
        noteAnnotations(((ClassSource) source).getJavaClass(), new HashSet<>());
      } catch (RuntimeException notAClass) {
        // A suite may be named after no class, and then has no annotations.
      }
    }
  }

  private void noteAnnotations(Class<?> type, Set<Class<?>> seen) {
    if (type == null || !seen.add(type)) {
      return;
    }
    for (Annotation annotation : type.getAnnotations()) {
      String name = annotation.annotationType().getName();
      if (name.startsWith("org.junit.") || name.startsWith("spock.")) {
        annotations.add(annotation.toString());
      } else {
        noteAnnotations(annotation.annotationType(), seen);
      }
    }
    for (Class<?> face : type.getInterfaces()) {
      noteAnnotations(face, seen);
    }
    noteAnnotations(type.getSuperclass(), seen);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
    if (test.isTest() && !aborted) {
      tests++;
    }
    if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
      add(test, aborted, result.getThrowable().orElse(null));
    }
    if (test.equals(unit)) {
      closeSpan();
      unit = null;
    }
  }

  /** Notes what the launcher itself threw, as it does when memory runs out. */
  void escaped(Throwable thrown) {
    add(unit, false, thrown);
  }

  private void add(TestIdentifier test, boolean aborted, Throwable thrown) {
    Map<String, Object> mishap =
        Platform.mishap(
            test == null ? "" : test.getUniqueId(),
            test == null ? "" : Platform.name(test),
            aborted,
            thrown);
    mishap.put("thrown", details.apply(thrown));
    mishap.put("unit", unit == null ? null : unit.getUniqueId());
    mishaps.add(mishap);
  }

  /** Comparing all static state is dear, and of use only where a mutant has run and tests pass. */
  void noteState() {
    touchedState = touchedState || Switch.ran() && (!mishaps.isEmpty() || state.getAsLong() != 0);
  }

  void closeSpan() {
    long nanos = System.nanoTime() - since;
    long loops = Loops.restart();
    if (unit != null || probing) {
      brokeInitialiser |= Initialisers.settle();
      noteState();
    }
    if (probing) {
      spans.add(
          object(
              "unit",
              unit == null ? null : new Object[] {unit.getUniqueId(), Platform.name(unit)},
              "nanos",
              nanos,
              "loops",
              loops,
              "recursed_deeply",
              Probe.recursedDeeply(),
              "state",
              state.getAsLong(),
              "context",
              unit == null ? null : Contexts.latest(),
              "points",
              Probe.drain()));
    }
    since = System.nanoTime();
  }
}
