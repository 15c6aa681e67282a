import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles each source below a folder by itself, against a class path, and prints the errors. */
final class CompileEach {
  private CompileEach() {}

  public static void main(String[] arguments) throws Exception {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    String classes = Path.of(arguments[0], "classes").toString();
    List<String> options =
        List.of("-encoding", "UTF-8", "-proc:none", "-d", classes, "-cp", arguments[1]);
    try (StandardJavaFileManager files =
            javac.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8);
        Stream<Path> paths = Files.walk(Path.of(arguments[0]))) {
      for (Path source : paths.filter(it -> it.toString().endsWith(".java")).toArray(Path[]::new)) {
        StringWriter errors = new StringWriter();
        if (!javac
            .getTask(errors, files, null, options, null, files.getJavaFileObjects(source))
            .call()) {
          System.out.println(errors);
        }
      }
    }
  }
}
