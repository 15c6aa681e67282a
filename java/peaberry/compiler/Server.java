package peaberry.compiler;

import static peaberry.wire.Json.object;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import peaberry.wire.Channel;
import peaberry.wire.Request;

/** A javac that stays warm: it exports typed trees, checks sources and compiles them. */
public final class Server {
  /** javac recurses once per level of a tree, and woven trees are deeper than written ones. */
  private static final long STACK_BYTES = 2L << 30;

  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  // A file manager keeps its jars open, and also its options.
  private final Map<List<String>, StandardJavaFileManager> managers = new HashMap<>();

  private Server() {}

  public static void main(String[] arguments) {
    new Thread(null, new Server()::serve, "javac", STACK_BYTES).start();
  }

  private void serve() {
    try {
      Channel channel = new Channel();
      for (Request request; (request = channel.receive()) != null; ) {
        channel.send(answer(request));
      }
      Runtime.getRuntime().halt(0);
    } catch (Throwable fault) {
      fault.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private Object answer(Request request) throws IOException, ReflectiveOperationException {
    String job = request.text();
    List<String> options = request.list();
    String encoding = request.text();
    List<File> classPath = new ArrayList<>();
    request.list().forEach(entry -> classPath.add(new File(entry)));
    File classes = Files.createDirectories(Paths.get(request.text())).toFile();
    File generated = Files.createDirectories(Paths.get(request.text())).toFile();
    int maxDepth = request.integer();
    String module = request.text();
    List<String> paths = request.list();
    List<String> texts = request.list();

    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    List<Source> sources = new ArrayList<>();
    Writer output = new StringWriter();
    JavacTask task;
    try {
      Charset charset = encoding.isEmpty() ? Charset.defaultCharset() : Charset.forName(encoding);
      for (String path : paths) {
        // A mark tells a text from the name of the file that holds it.
        String text = texts.get(sources.size());
        sources.add(
            text.startsWith("@")
                ? new Source(path, Files.readAllBytes(Paths.get(text.substring(1))), charset)
                : new Source(path, text.substring(1)));
      }
      // A module's patches can be set only once in a manager.
      StandardJavaFileManager files =
          module.isEmpty()
              ? managers.computeIfAbsent(
                  options, unused -> javac.getStandardFileManager(null, Locale.ROOT, charset))
              : javac.getStandardFileManager(null, Locale.ROOT, charset);
      files.setLocation(StandardLocation.CLASS_PATH, classPath);
      if (module.isEmpty()) {
        files.setLocation(StandardLocation.SOURCE_PATH, List.of());
      } else {
        sources.add(new Source("/module-info.java", module));
      }
      files.setLocation(StandardLocation.CLASS_OUTPUT, List.of(classes));
      files.setLocation(StandardLocation.SOURCE_OUTPUT, List.of(generated));
      task = (JavacTask) javac.getTask(output, files, diagnostics, options, null, sources);
    } catch (IllegalArgumentException | IOException refused) {
      return object("errors", List.of(error("", 0, "", refused.toString())));
    }

    List<Object> trees = new ArrayList<>();
    if (job.equals("compile")) {
      // javac would take a declaration there for the inputs' own, or write the stand-in over it.
      Path declaration = classes.toPath().resolve("module-info.class");
      byte[] own = Files.exists(declaration) ? Files.readAllBytes(declaration) : null;
      Files.deleteIfExists(declaration);
      if (!task.call() && errors(diagnostics).isEmpty()) {
        throw new IllegalStateException("javac failed: " + output);
      }
      Files.deleteIfExists(declaration);
      if (own != null) {
        Files.write(declaration, own);
      }
    } else if (job.equals("check")) {
      task.analyze();
    } else {
      List<Outline> outlines = new ArrayList<>();
      for (CompilationUnitTree unit : task.parse()) {
        Source source = sources.get(outlines.size());
        Outline outline =
            new Outline(unit, Trees.instance(task).getSourcePositions(), source.text.length());
        if (outline.depth > maxDepth) {
          return object("errors", List.of(error(source.path, 0, "too.deep", "")));
        }
        outlines.add(outline);
      }
      task.analyze();
      boolean sound = errors(diagnostics).isEmpty();
      for (int i = 0; sound && i < paths.size(); i++) {
        trees.add(new Attribution(task).export(sources.get(i), outlines.get(i)));
      }
    }
    return object("errors", errors(diagnostics), "trees", trees);
  }

  private static List<Object> errors(DiagnosticCollector<JavaFileObject> diagnostics) {
    List<Object> errors = new ArrayList<>();
    for (Diagnostic<? extends JavaFileObject> found : diagnostics.getDiagnostics()) {
      if (found.getKind() == Diagnostic.Kind.ERROR) {
        JavaFileObject file = found.getSource();
        String path =
            file == null ? "" : file instanceof Source ? ((Source) file).path : file.getName();
        errors.add(
            error(
                path,
                Math.max(found.getLineNumber(), 0),
                found.getCode(),
                found.getMessage(Locale.ROOT)));
      }
    }
    return errors;
  }

  private static Object error(String path, long line, String code, String message) {
    return object("path", path, "line", line, "code", code, "message", message);
  }
}
