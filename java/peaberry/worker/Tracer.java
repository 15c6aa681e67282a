package peaberry.worker;

import static peaberry.wire.Json.object;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import peaberry.runtime.Trace;

/** Gathers a test's steps. It calls none of the project's code, and shows no identity hash. */
final class Tracer implements Trace.Listener {
  private final int maxSteps;
  private final int maxDepth;
  private final int maxText;
  private final Predicate<String> isProjectClass;

  private final Map<String, Integer> places = new LinkedHashMap<>();
  private final List<Object> steps = new ArrayList<>();
  private final Map<Thread, Step> current = new IdentityHashMap<>();
  private final Map<Object, Integer> threads = new IdentityHashMap<>();
  private final Map<Object, Integer> objects = new IdentityHashMap<>();
  private boolean isCut;

  private static final class Step {
    String place;
    final List<Object> reads = new ArrayList<>();
    final List<Object> writes = new ArrayList<>();
    final Map<Object, String> arrayNames = new IdentityHashMap<>(2);
  }

  Tracer(int maxSteps, int maxDepth, int maxText, Predicate<String> isProjectClass) {
    this.maxSteps = maxSteps;
    this.maxDepth = maxDepth;
    this.maxText = maxText;
    this.isProjectClass = isProjectClass;
  }

  synchronized Object account() {
    Object account =
        object("places", new ArrayList<>(places.keySet()), "steps", steps, "is_cut", isCut);
    isCut = true;
    return account;
  }

  @Override
  public synchronized void line(String place) {
    open(place, false);
  }

  @Override
  public synchronized void leave() {
    current.remove(Thread.currentThread());
  }

  private Step open(String place, boolean isResumed) {
    long depth = isCut ? 0 : StackWalker.getInstance().walk(it -> it.filter(this::counts).count());
    isCut |= steps.size() == maxSteps || depth > maxDepth;
    if (isCut) {
      Trace.listen(null);
      return new Step();
    }
    Step step = new Step();
    step.place = place;
    current.put(Thread.currentThread(), step);
    int thread = threads.computeIfAbsent(Thread.currentThread(), unused -> threads.size());
    int number = places.computeIfAbsent(place, unused -> places.size());
    steps.add(new Object[] {number, depth, thread, isResumed, step.reads, step.writes});
    return step;
  }

  private boolean counts(StackWalker.StackFrame frame) {
    return isProjectClass.test(frame.getClassName())
        && !frame.getMethodName().startsWith("access$");
  }

  private Step stepAt(String place) {
    Step step = isCut ? null : current.get(Thread.currentThread());
    if (step != null && (place.isEmpty() || place.equals(step.place))) {
      return step;
    }
    return place.isEmpty() ? new Step() : open(place, true);
  }

  @Override
  public synchronized void access(String place, boolean isWrite, String name, Object value) {
    Step step = stepAt(place);
    (isWrite ? step.writes : step.reads).add(new Object[] {name, show(value)});
    if (value != null && value.getClass().isArray()) {
      step.arrayNames.put(value, name);
    }
  }

  @Override
  public synchronized void element(
      String place, boolean isWrite, Object array, int index, Object value) {
    String name = stepAt(place).arrayNames.get(array);
    access(place, isWrite, (name == null ? show(array) : name) + "[" + index + "]", value);
  }

  private String show(Object value) {
    if (value == null) {
      return "null";
    }
    Class<?> type = value.getClass();
    if (value instanceof String || value instanceof Character) {
      return quoted(value.toString(), value instanceof String ? '"' : '\'');
    }
    if (value instanceof Enum) {
      return name(((Enum<?>) value).getDeclaringClass()) + "." + ((Enum<?>) value).name();
    }
    if (value instanceof Class) {
      return name((Class<?>) value) + ".class";
    }
    boolean isPlain =
        type.getName().startsWith("java.lang.") || type.getName().startsWith("java.math.");
    if (value instanceof Boolean || value instanceof Number && isPlain) {
      return value.toString();
    }
    String identity = "#" + objects.computeIfAbsent(value, unused -> objects.size() + 1);
    if (type.isArray()) {
      return name(type).replaceFirst("\\[", "[" + Array.getLength(value)) + identity;
    }
    boolean isText = value instanceof StringBuilder || value instanceof StringBuffer;
    return name(type) + identity + (isText ? " " + quoted(value.toString(), '"') : "");
  }

  /** Without the package, and the parts of generated names that change from run to run. */
  private static String name(Class<?> type) {
    String name =
        type.getTypeName().replaceFirst("(\\$\\$Lambda|\\$MockitoMock|\\$Proxy|\\$\\$).*", "$1");
    return name.substring(name.lastIndexOf('.') + 1);
  }

  private String quoted(String text, char quote) {
    StringBuilder out = new StringBuilder().append(quote);
    for (char c : text.substring(0, Math.min(text.length(), maxText)).toCharArray()) {
      int escape = "\n\r\t\\".indexOf(c);
      if (escape >= 0 || c == quote) {
        out.append('\\').append(escape >= 0 ? "nrt\\".charAt(escape) : c);
      } else if (c < ' ' || Character.isSurrogate(c)) {
        out.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
      } else {
        out.append(c);
      }
    }
    return out.append(quote).append(text.length() > maxText ? "..." : "").toString();
  }
}
