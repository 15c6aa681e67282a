package peaberry.testng;

import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import peaberry.suite.Described;

/** Passes TestNG's events on to the JUnit Platform. All invocations of a method are one test. */
final class Reporter extends TestListenerAdapter {
  private final TestDescriptor root;
  private final EngineExecutionListener listener;
  private final Set<ITestResult> running = Collections.newSetFromMap(new IdentityHashMap<>());

  Reporter(TestDescriptor root, EngineExecutionListener listener) {
    this.root = root;
    this.listener = listener;
  }

  TestDescriptor describe(ITestNGMethod method) {
    String type = method.getTestClass().getRealClass().getName();
    return new Described(
        root.getUniqueId().append("method", type + "#" + method.getMethodName()),
        MethodSource.from(type, method.getMethodName()),
        Arrays.asList(method.getGroups()));
  }

  private TestDescriptor announced(TestDescriptor test) {
    test.setParent(root);
    if (!root.getChildren().contains(test)) {
      root.addChild(test);
      listener.dynamicTestRegistered(test);
    }
    return test;
  }

  @Override
  public synchronized void onTestStart(ITestResult result) {
    if (running.add(result)) {
      listener.executionStarted(announced(describe(result.getMethod())));
    }
  }

  private synchronized void finish(ITestResult result, TestExecutionResult outcome) {
    onTestStart(result);
    running.remove(result);
    listener.executionFinished(announced(describe(result.getMethod())), outcome);
  }

  @Override
  public void onTestSuccess(ITestResult result) {
    finish(result, TestExecutionResult.successful());
  }

  @Override
  public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
    onTestSuccess(result);
  }

  @Override
  public void onTestFailure(ITestResult result) {
    finish(result, TestExecutionResult.failed(result.getThrowable()));
  }

  @Override
  public void onTestSkipped(ITestResult result) {
    finish(result, TestExecutionResult.aborted(result.getThrowable()));
  }

  @Override
  public synchronized void onConfigurationFailure(ITestResult result) {
    Class<?> type = result.getTestClass().getRealClass();
    TestDescriptor setUp =
        announced(
            new Described(
                root.getUniqueId().append("class", type.getName()),
                ClassSource.from(type),
                List.of()));
    listener.executionStarted(setUp);
    listener.executionFinished(setUp, TestExecutionResult.failed(result.getThrowable()));
  }
}
