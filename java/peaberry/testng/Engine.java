package peaberry.testng;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.ClassSelector;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;
import org.testng.ITestNGListener;
import org.testng.TestNG;
import peaberry.suite.Selection;
import peaberry.wire.Request;

/**
 * Runs the selected classes' share of the build's TestNG suites. JUnit's own engine for TestNG
 * reads no suite files, and runs everything twice to discover it. Here tests are announced as they
 * start, so only whole classes can be selected.
 */
public final class Engine implements TestEngine {
  private final Selection selection;
  private final List<String> suiteFiles;
  private final List<String> includedGroups;
  private final List<String> excludedGroups;
  private final List<String> listeners;

  public Engine(Selection selection, Request settings) {
    this.selection = selection;
    suiteFiles = settings.list();
    includedGroups = settings.list();
    excludedGroups = settings.list();
    listeners = settings.list();
  }

  @Override
  public String getId() {
    return "peaberry-testng";
  }

  @Override
  public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
    Root root = new Root(id);
    request
        .getSelectorsByType(ClassSelector.class)
        .forEach(it -> root.classes.add(it.getClassName()));
    return root;
  }

  @Override
  public void execute(ExecutionRequest request) {
    Root root = (Root) request.getRootTestDescriptor();
    request.getEngineExecutionListener().executionStarted(root);
    TestExecutionResult result = TestExecutionResult.successful();
    if (!root.classes.isEmpty()) {
      Reporter reporter = new Reporter(root, request.getEngineExecutionListener());
      try {
        run(new Share(root.classes, selection, reporter), reporter);
      } catch (ReflectiveOperationException | RuntimeException failure) {
        result = TestExecutionResult.failed(failure);
      }
    }
    request.getEngineExecutionListener().executionFinished(root, result);
  }

  private void run(Share share, ITestNGListener reporter) throws ReflectiveOperationException {
    TestNG testng = new TestNG(false);
    testng.setVerbose(0);
    if (suiteFiles.isEmpty()) {
      testng.setTestClasses(share.testClasses());
    } else {
      testng.setTestSuites(suiteFiles);
    }
    if (!includedGroups.isEmpty()) {
      testng.setGroups(String.join(",", includedGroups));
    }
    if (!excludedGroups.isEmpty()) {
      testng.setExcludedGroups(String.join(",", excludedGroups));
    }
    for (String name : listeners) {
      Class<?> type = Class.forName(name, true, Thread.currentThread().getContextClassLoader());
      // Surefire takes JUnit's listeners in the same setting.
      if (ITestNGListener.class.isAssignableFrom(type)) {
        testng.addListener((ITestNGListener) type.getDeclaredConstructor().newInstance());
      }
    }
    testng.addListener((ITestNGListener) share);
    testng.addListener(reporter);
    testng.run();
  }

  private static final class Root extends EngineDescriptor {
    final Set<String> classes = new HashSet<>();

    Root(UniqueId id) {
      super(id, "TestNG");
    }

    @Override
    public boolean mayRegisterTests() {
      return true;
    }
  }
}
