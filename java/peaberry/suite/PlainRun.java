package peaberry.suite;

import static peaberry.wire.Json.object;

import java.io.PrintStream;
import java.util.List;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import peaberry.wire.Channel;
import peaberry.wire.Request;

/** Runs the whole suite once, with no hook, selection or reuse: the reference for every verdict. */
public final class PlainRun {
  private PlainRun() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream errors = System.err;
    Channel channel = new Channel();
    Request request = channel.receive();
    Platform platform = new Platform(request);
    List<String> classes = request.list();
    List<String> leftOut = request.list();
    TestExecutionListener listener =
        new TestExecutionListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
              boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
              channel.send(
                  object(
                      "mishap",
                      Platform.mishap(
                          test.getUniqueId(),
                          Platform.name(test),
                          aborted,
                          result.getThrowable().orElse(null))));
            }
          }
        };
    try {
      org.junit.platform.launcher.Launcher launcher = platform.launcher();
      channel.send("started");
      launcher.execute(platform.request(classes, List.of(), leftOut), listener);
      channel.send("finished");
    } catch (Throwable fatal) {
      fatal.printStackTrace(errors);
    }
    Runtime.getRuntime().halt(0);
  }
}
