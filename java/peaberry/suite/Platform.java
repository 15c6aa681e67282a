package peaberry.suite;

import static peaberry.wire.Json.object;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import peaberry.wire.Request;

/** The JUnit Platform, set up as the project's build has it. */
public final class Platform {
  private final List<String> parameters;

  private final List<String> includedEngines;
  private final List<String> excludedEngines;
  private final Selection selection;
  private final List<TestEngine> ownEngines = new ArrayList<>();

  /** Also sets the tests' system properties and silences their output. */
  public Platform(Request settings) throws ReflectiveOperationException {
    List<String> properties = settings.list();
    for (int i = 0; i < properties.size(); i += 2) {
      System.setProperty(properties.get(i), properties.get(i + 1));
    }
    parameters = settings.list();

    includedEngines = settings.list();
    excludedEngines = settings.list();
    selection = new Selection(settings);
    if (settings.flag()) {
      // It is compiled only for projects that have TestNG.
      Class<?> engine = Class.forName("peaberry.testng.Engine");
      ownEngines.add(
          (TestEngine)
              engine
                  .getConstructor(Selection.class, Request.class)
                  .newInstance(selection, settings));
    }
    System.setOut(silent());
    System.setErr(silent());
  }

  private static PrintStream silent() {
    return new PrintStream(OutputStream.nullOutputStream()) {
      @Override
      public void close() {
        // A test that closes a standard stream must not close it for the next.
      }
    };
  }

  /** One session where the platform has them, so that engines are not loaded for each request. */
  public Launcher launcher() throws ReflectiveOperationException {
    LauncherConfig config =
        LauncherConfig.builder().addTestEngines(ownEngines.toArray(new TestEngine[0])).build();
    try {
      Object session =
          LauncherFactory.class.getMethod("openSession", LauncherConfig.class).invoke(null, config);
      Class<?> type = Class.forName("org.junit.platform.launcher.LauncherSession");
      return (Launcher) type.getMethod("getLauncher").invoke(session);
    } catch (NoSuchMethodException before18) {
      return LauncherFactory.create(config);
    }
  }

  /**
   * A request for classes by name and for tests by unique id, but for the ids that are left out.
   */
  public LauncherDiscoveryRequest request(
      List<String> classes, List<String> ids, List<String> leftOut) {
    List<DiscoverySelector> selectors = selection.selectors(classes);
    ids.forEach(id -> selectors.add(DiscoverySelectors.selectUniqueId(id)));
    selection.leaveOut(leftOut);
    LauncherDiscoveryRequestBuilder request =
        LauncherDiscoveryRequestBuilder.request().selectors(selectors);
    for (int i = 0; i < parameters.size(); i += 2) {
      request.configurationParameter(parameters.get(i), parameters.get(i + 1));
    }

    if (!includedEngines.isEmpty()) {
      request.filters(EngineFilter.includeEngines(includedEngines));
    }
    if (!excludedEngines.isEmpty()) {
      request.filters(EngineFilter.excludeEngines(excludedEngines));
    }
    request.filters((PostDiscoveryFilter) test -> FilterResult.includedIf(selection.admits(test)));
    return request.build();
  }

  /** A test as {@code Class#method}, or a container by its class. */
  public static String name(TestIdentifier test) {
    TestSource source = test.getSource().orElse(null);
    if (source instanceof MethodSource) {
      return ((MethodSource) source).getClassName() + "#" + ((MethodSource) source).getMethodName();
    }
    if (source instanceof ClassSource) {
      String name = ((ClassSource) source).getClassName();
      return test.isTest() ? name + "#" + test.getLegacyReportingName() : name;
    }
    return test.getLegacyReportingName();
  }

  /** Describes a test that failed or was aborted, with the chain of its causes. */
  public static Map<String, Object> mishap(
      String id, String name, boolean aborted, Throwable thrown) {
    List<String> causes = new ArrayList<>();
    // The bound also ends a chain that is a cycle.
    for (Throwable cause = thrown; cause != null && causes.size() < 8; cause = cause.getCause()) {
      String text;
      try {
        text = String.valueOf(cause);
      } catch (RuntimeException | Error brokenMessage) {
        text = cause.getClass().getName();
      }
      causes.add(text.substring(0, Math.min(text.length(), 500)));
    }
    return object("id", id, "name", name, "aborted", aborted, "causes", causes);
  }
}
