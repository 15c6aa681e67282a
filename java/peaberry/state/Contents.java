package peaberry.state;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * All that a value holds, as paths with texts, nearest first. It reads the project's objects field
 * by field, and so calls none of their methods.
 */
public final class Contents {
  /** Far more than a test could assert on, and quick to follow. */
  private static final int MAX_PARTS = 20_000;

  /** A longer array of numbers is one part. Most are buffers, with thousands of zeros. */
  private static final int LONGEST_LISTED = 64;

  private static final int NUMBERS_PER_PART = 4;

  /** What the JDK keeps for itself: it differs between runs, and no caller can rely on it. */
  private static final Set<String> INCIDENTAL =
      Set.of(
          "backtrace",
          "stackTrace",
          "depth",
          "modCount",
          "expectedModCount",
          "handles",
          "subs",
          "lock",
          "writeBuffer");

  private static final ClassValue<String> NAMES =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          String name = type.getName();
          return "a "
              + name.substring(name.lastIndexOf('.') + 1)
                  .replaceFirst("\\$(\\$|Mockito|Proxy).*", "");
        }
      };

  private final Predicate<Class<?>> isProjects;
  private final Snapshot natures;
  final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Part> pending = new ArrayDeque<>();

  /** Each path with its text, if they are wanted. */
  public final List<Object> lines;

  public long hash;
  public int parts;
  private boolean isBroken;

  public Contents(Snapshot snapshot, boolean wantsLines) {
    natures = snapshot;
    isProjects = snapshot.isProjects;
    lines = wantsLines ? new ArrayList<>() : null;
  }

  public Contents of(Object value) {
    add(null, "", value);
    return finish();
  }

  public Contents ofStatics(Class<?> type) {
    Layout layout = Layout.ofStatics(type);
    addFields(null, layout.staticBase, layout);
    return finish();
  }

  public boolean isComplete() {
    return !isBroken && parts <= MAX_PARTS;
  }

  private Contents finish() {
    for (Part part; (part = pending.poll()) != null; ) {
      String text;
      try {
        text = describe(part);
      } catch (RuntimeException changedMeanwhile) {
        text = "?";
        isBroken = true;
      }
      hash = Digest.mix(Digest.mix(hash, text.hashCode()), text.length());
      if (lines != null) {
        lines.add(List.of(part.path(), text));
      }
    }
    return this;
  }

  private void add(Part parent, Object step, Object value) {
    if (++parts <= MAX_PARTS) {
      pending.add(new Part(parent, step, value));
    }
  }

  /** Gives the part's own text, and queues what it holds. */
  private String describe(Part part) {
    Object value = part.value;
    if (value == null) {
      return "null";
    }
    Class<?> type = value.getClass();
    boolean isJdks =
        type.getClassLoader() == null
            || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    Nature nature = natures.nature(value);
    if (value instanceof String
        || value instanceof StringBuilder
        || value instanceof StringBuffer) {
      return "\"" + value + "\"";
    } else if (value instanceof Character) {
      return "'" + value + "'";
    } else if (value instanceof Enum) {
      return ((Enum<?>) value).name();
    } else if (isJdks
        && (nature == Nature.VALUE || nature == Nature.FIXED || value instanceof java.util.Date)) {
      return value.toString();
    } else if (!seen.add(value)) {
      return name(type);
    } else if (type.isArray()) {
      int length = Array.getLength(value);
      if (length > LONGEST_LISTED && type.getComponentType().isPrimitive()) {
        return inOnePiece(value, length);
      }
      for (int i = 0; i < length && parts <= MAX_PARTS; i++) {
        add(part, i, Array.get(value, i));
      }
      return length + " elements";
    } else if (isJdks
        && (value instanceof Collection || value instanceof Map)
        && !wrapsOthers(value)) {
      return addElements(part);
    } else if (isProjects.test(type) || isJdks && (nature != Nature.LIVE || isInMemory(value))) {
      addFields(part, value, Layout.ofInstances(type));
    }
    return name(type);
  }

  private String inOnePiece(Object array, int length) {
    String text;
    if (array instanceof char[]) {
      text = withoutTrailingZeros(new String((char[]) array));
    } else if (array instanceof byte[]) {
      text = withoutTrailingZeros(new String((byte[]) array, StandardCharsets.ISO_8859_1));
    } else {
      parts += length / NUMBERS_PER_PART;
      text =
          parts > MAX_PARTS
              ? ""
              : Arrays.deepToString(new Object[] {array}).substring(2).replace("]]", "");
    }
    return length + " elements: " + text;
  }

  private static String withoutTrailingZeros(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == 0) {
      end--;
    }
    return text.substring(0, end);
  }

  private static boolean isInMemory(Object value) {
    return value instanceof java.io.Writer
        || value instanceof java.io.Reader
        || value instanceof java.io.OutputStream
        || value instanceof java.io.InputStream;
  }

  /** Going through a view of someone else's collection would run that collection's code. */
  public static boolean wrapsOthers(Object view) {
    for (Object held : Cell.of(view).references()) {
      if (held != view
          && (held instanceof Collection || held instanceof Map)
          && (held.getClass().getClassLoader() != null
              || view.getClass().getEnclosingClass() == Collections.class && wrapsOthers(held))) {
        return true;
      }
    }
    return false;
  }

  private String addElements(Part part) {
    int count = 0;
    if (part.value instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) part.value).entrySet()) {
        Object key = entry.getKey();
        boolean isNamed = key instanceof String || key instanceof Integer;
        add(part, ".keySet()[" + count + "]", key);
        add(
            part,
            isNamed
                ? ".get(" + (key instanceof String ? "\"" + key + "\"" : key) + ")"
                : ".values()[" + count + "]",
            entry.getValue());
        count++;
      }
    } else {
      for (Object element : (Collection<?>) part.value) {
        add(part, count++, element);
        if (parts > MAX_PARTS) {
          break;
        }
      }
    }
    return count + " elements";
  }

  private void addFields(Part part, Object base, Layout layout) {
    for (int i = 0; i < layout.fields.length; i++) {
      Field field = layout.fields[i];
      if (field.getDeclaringClass().getClassLoader() != null
          || !INCIDENTAL.contains(field.getName())) {
        add(part, field, Memory.boxed(base, layout.offsets[i], field.getType(), layout.sizes[i]));
      }
    }
  }

  /** The names of lambdas and proxies hold numbers that change from run to run. */
  private static String name(Class<?> type) {
    return NAMES.get(type);
  }

  private static final class Part {
    final Part parent;

    /** A field, an index or a text. */
    final Object step;

    final Object value;
    private String path;

    Part(Part parent, Object step, Object value) {
      this.parent = parent;
      this.step = step;
      this.value = value;
    }

    /** Its parent's has been asked for before. */
    String path() {
      String own =
          step instanceof Field
              ? "." + ((Field) step).getName()
              : step instanceof Integer ? "[" + step + "]" : step.toString();
      path = parent == null ? own : parent.path + own;
      return path;
    }
  }
}
