package peaberry.worker;

import static peaberry.wire.Json.object;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.launcher.Launcher;
import peaberry.runtime.Footprint;
import peaberry.runtime.Initialisers;
import peaberry.runtime.Loops;
import peaberry.runtime.Observer$;
import peaberry.runtime.Probe;
import peaberry.runtime.Switch;
import peaberry.runtime.Trace;
import peaberry.state.Contexts;
import peaberry.state.Heap;
import peaberry.state.Leftovers;
import peaberry.state.LoopState;
import peaberry.state.Snapshot;
import peaberry.state.Threads;
import peaberry.suite.Platform;
import peaberry.wire.Channel;
import peaberry.wire.Request;

/**
 * Runs tests against woven classes. A trial is a {@code begin}, any number of {@code run}s and an
 * {@code end}, after which the JVM is as it was, or says that it is not.
 */
public final class Worker {
  // Bounds on following changed state: after each test of a probe, and after a survivor's class.
  private static final int OBJECTS_PER_TEST = 2_000;
  private static final int OBJECTS_PER_CLASS = 200_000;

  private final Channel channel;
  private final Platform platform;
  private final List<String> classFolders;
  private final Set<String> projectClasses;
  private final List<String> withoutInitialiser;
  private final Set<String> predictableClasses;
  private final Leftovers leftovers = new Leftovers();
  private final Threads threads = new Threads();
  private final Heap heap = new Heap();

  private ClassLoader warmLoader;
  private Launcher warmLauncher;
  private Snapshot snapshot;

  private boolean fresh;
  private boolean probing;
  private boolean spoiled;
  private boolean runsTests;

  private Worker(Channel channel, Request settings) throws ReflectiveOperationException {
    this.channel = channel;
    platform = new Platform(settings);
    classFolders = settings.list();
    projectClasses = new HashSet<>(settings.list());
    withoutInitialiser = settings.list();
    predictableClasses = new HashSet<>(settings.list());
    Probe.define(settings.text(), settings.text());
    Footprint.define(settings.integer());
    Loops.stopWhen(this::isAskedToStop);
  }

  public static void main(String[] arguments) {
    PrintStream errors = System.err;
    Thread.UncaughtExceptionHandler fatal =
        (thread, fault) -> {
          fault.printStackTrace(errors);
          Runtime.getRuntime().halt(70);
        };
    try {
      Channel channel = new Channel();
      // A missing or mismatched launcher should fail here, before any test could be blamed.
      Class.forName("org.junit.platform.launcher.core.LauncherFactory");
      Worker worker = new Worker(channel, channel.receive());
      worker.adopt(ClassLoader.getSystemClassLoader());
      channel.send("ready");
      for (Request request; (request = channel.receive()) != null; ) {
        worker.trial(request, fatal);
      }
      Runtime.getRuntime().halt(0);
    } catch (Throwable fault) {
      fatal.uncaughtException(Thread.currentThread(), fault);
    }
  }

  private boolean isProjectClass(String name) {
    // An edit or a lambda may add nested classes.
    int nested = name.indexOf('$', name.lastIndexOf('.') + 2);
    return projectClasses.contains(name)
        || nested > 0 && projectClasses.contains(name.substring(0, nested));
  }

  private void adopt(ClassLoader loader) throws ReflectiveOperationException {
    warmLoader = loader;
    snapshot = new Snapshot(type -> isProjectClass(type.getName()));
    for (String name : withoutInitialiser) {
      try {
        snapshot.add(Class.forName(name, false, loader));
      } catch (LinkageError unloadable) {
        // Then no test can use it either.
      }
    }
    Initialisers.listen(snapshot);
    Thread.currentThread().setContextClassLoader(loader);
    warmLauncher = platform.launcher();
  }

  private void trial(Request begin, Thread.UncaughtExceptionHandler fatal) throws Exception {
    String state = begin.text();
    List<String> folders = begin.list();
    folders.addAll(classFolders);
    fresh = state.equals("fresh");
    boolean keptOldContexts = false;
    if (begin.flag()) {
      keptOldContexts = !Contexts.close();
      snapshot.restore();
    }
    if (state.equals("renewed")) {
      adopt(new ProjectLoader(folders, this::isProjectClass));
    } else if (fresh) {
      Initialisers.listen(null);
      Snapshot.restoreSettings();
    }
    Switch.set(begin.integer(), begin.integer());
    probing = begin.flag();
    Probe.record(probing);
    if (begin.flag()) {
      Switch.fix();
    }
    if (begin.flag()) {
      Probe.survey();
    }
    spoiled = false;

    Thread thread = threads.next(this::serveRuns);
    thread.setContextClassLoader(
        fresh ? new ProjectLoader(folders, this::isProjectClass) : warmLoader);
    thread.setUncaughtExceptionHandler(fatal);
    thread.start();
    awaitEnd(thread);

    boolean littered = keptOldContexts || leftovers.exist(this::isProjectClass);
    spoiled |= Initialisers.settle() && Switch.ran() || Switch.ranInInitialiser();
    Switch.set(-1, -1);
    Probe.record(false);
    Initialisers.listen(snapshot);
    boolean restored = snapshot.restore();
    heap.trim();
    channel.send(
        object(
            "ended",
            object(
                "spoiled",
                !restored || spoiled && !fresh,
                "littered",
                littered,
                "networked",
                Leftovers.usedNetwork())));
  }

  private static void awaitEnd(Thread thread) {
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException byATest) {
        // Only the end of the trial matters here.
      }
    }
  }

  private void serveRuns() {
    try {
      Launcher launcher = fresh ? platform.launcher() : warmLauncher;
      for (Request request; (request = channel.receive()) != null; ) {
        String verb = request.text();
        if (verb.equals("run")) {
          run(launcher, request);
        } else if (verb.equals("describe")) {
          channel.send(Catalogue.describe(request.list()));
        } else if (verb.equals("rehearse")) {
          Rehearsal rehearsal = new Rehearsal(snapshot, fresh, this::isProjectClass);
          channel.send(rehearsal.play(request));
          spoiled |= rehearsal.spoiled;
        } else if (!verb.equals("stop")) {
          return;
        }
      }
    } catch (java.io.IOException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** While tests run, the only request that can come is {@code stop}. */
  private synchronized boolean isAskedToStop() {
    return runsTests && channel.hasRequest();
  }

  private synchronized void setRunsTests(boolean value) {
    runsTests = value;
  }

  /** Shows the result of a script's last instruction, and then what became of its other values. */
  private static void replay(Player player, Witness witness) {
    List<Object> values = new ArrayList<>();
    int length = player.length();
    if (player.play(values, index -> {}) == Player.Ending.BROKEN || values.size() < length) {
      throw new IllegalStateException("the input cannot be built");
    }
    for (int i = 0; i < length; i++) {
      int register = (i + length - 1) % length;
      witness.see(register, values.get(register));
    }
  }

  private long state() {
    if (fresh || !snapshot.changed()) {
      return 0;
    }
    return probing ? snapshot.digest("", OBJECTS_PER_TEST) : 1;
  }

  private void run(Launcher launcher, Request request) {
    List<String> classes = request.list();
    List<String> ids = request.list();
    List<String> leftOut = request.list();
    // The static state of newly loaded classes is not followed.
    Loops.limit(
        Long.parseLong(request.text()),
        Long.parseLong(request.text()),
        fresh ? variables -> null : new LoopState(snapshot, predictableClasses),
        channel::send);
    boolean wantsDigest = request.flag();
    boolean wantsDetails = request.flag();
    Tracer tracer =
        request.flag()
            ? new Tracer(
                request.integer(), request.integer(), request.integer(), this::isProjectClass)
            : null;
    Trace.listen(tracer);

    Witness witness = request.flag() ? new Witness(snapshot, request.list()) : null;
    Observer$.listen(witness, witness == null ? -1 : request.integer());

    Recorder recorder =
        new Recorder(
            channel,
            probing,
            this::state,
            thrown -> wantsDetails ? Failures.describe(thrown, this::isProjectClass) : List.of());
    setRunsTests(true);
    try {
      Player player = new Player(request);
      if (player.length() > 0) {
        replay(player, witness);
      } else {
        launcher.execute(platform.request(classes, ids, leftOut), recorder);
      }
    } catch (Throwable thrown) {
      recorder.escaped(thrown);
    }
    setRunsTests(false);
    Observer$.listen(null, -1);
    Trace.listen(null);
    recorder.closeSpan();
    recorder.noteState();
    spoiled |= recorder.brokeInitialiser && Switch.ran();
    channel.send(
        object(
            "ran",
            object(
                "tests",
                recorder.tests,
                "mishaps",
                recorder.mishaps,
                "spans",
                recorder.spans,
                "annotations",
                recorder.annotations,
                "account",
                witness == null ? null : witness.account(!fresh),
                "trace",
                tracer == null ? null : tracer.account(),
                "footprint",
                Footprint.drain(),
                "in_force",
                Switch.ran(),
                "touched_state",
                recorder.touchedState,
                "digest",
                wantsDigest ? snapshot.digest(classes.get(0), OBJECTS_PER_CLASS) : 0)));
  }
}
