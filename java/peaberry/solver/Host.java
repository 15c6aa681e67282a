package peaberry.solver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Makes Z3's library behave as the program {@code z3 -in} does. It goes by reflection, so that
 * compiling it needs no jar.
 */
public final class Host {
  private Host() {}

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    Class<?> z3 = Class.forName("com.microsoft.z3.Native");
    z3.getMethod("globalParamSet", String.class, String.class)
        .invoke(null, "memory_max_size", arguments[0]);
    Class<?> contexts = Class.forName("com.microsoft.z3.Context");
    Object context = contexts.getConstructor().newInstance();
    Object handle = contexts.getMethod("nCtx").invoke(context);
    Method evaluate = z3.getMethod("evalSmtlib2String", long.class, String.class);

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    StringBuilder commands = new StringBuilder();
    for (String line; (line = input.readLine()) != null; ) {
      if (!line.startsWith("(echo ")) {
        commands.append(line).append('\n');
        continue;
      }
      try {
        System.out.println(evaluate.invoke(null, handle, commands.toString()));
      } catch (InvocationTargetException refused) {
        System.out.println(refused.getCause().getMessage());
      }
      System.out.println(line.substring("(echo ".length(), line.length() - 1));
      commands.setLength(0);
    }
  }
}
