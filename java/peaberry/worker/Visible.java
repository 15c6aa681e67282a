package peaberry.worker;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import peaberry.state.Contents;

/** What one assertion can say of a value. It runs none of the project's code. */
final class Visible {
  private static final int MAX_ITEMS = 12;

  private Visible() {}

  /** Without details it is only good for comparing. */
  static Object of(Object value, Object[] inputs, boolean detailed) {
    Object simple = simple(value, detailed);
    if (simple != null) {
      return simple;
    }
    for (int i = 0; i < inputs.length; i++) {
      if (inputs[i] == value) {
        return Map.of("input", i);
      }
    }
    Class<?> type = value.getClass();
    boolean isList =
        value instanceof List && type.getClassLoader() == null && !Contents.wrapsOthers(value);
    if (isList || type.isArray()) {
      Object array = isList ? ((List<?>) value).toArray() : value;
      List<Object> items = new ArrayList<>();
      for (int i = 0; i < Math.min(Array.getLength(array), MAX_ITEMS); i++) {
        items.add(simple(Array.get(array, i), detailed));
      }
      if (items.size() == Array.getLength(array) && !items.contains(null)) {
        return isList ? Map.of("list", items) : Map.of("array", List.of(type.getTypeName(), items));
      }
    }
    return Map.of(
        "object", type.isSynthetic() || type.isAnonymousClass() ? "" : type.getTypeName());
  }

  private static Object simple(Object value, boolean detailed) {
    if (value == null) {
      return "null";
    } else if (value instanceof String) {
      return Map.of("text", detailed ? ((String) value).chars().boxed().toArray() : value);
    } else if (value instanceof Enum) {
      return Map.of(
          "enum",
          List.of(((Enum<?>) value).getDeclaringClass().getName(), ((Enum<?>) value).name()));
    } else if (value instanceof Class) {
      return Map.of("class", ((Class<?>) value).getTypeName());
    } else if (value.getClass() == BigInteger.class || value.getClass() == BigDecimal.class) {
      return Map.of("number", List.of(value.getClass().getName(), value.toString()));
    }
    Long bits = bits(value);
    return bits == null ? null : Map.of("boxed", List.of(value.getClass().getName(), bits));
  }

  private static Long bits(Object value) {
    if (value instanceof Boolean) {
      return (Boolean) value ? 1L : 0L;
    } else if (value instanceof Character) {
      return (long) (Character) value;
    } else if (value instanceof Float) {
      return (long) Float.floatToIntBits((Float) value);
    } else if (value instanceof Double) {
      return Double.doubleToLongBits((Double) value);
    }
    boolean isInteger =
        value instanceof Integer
            || value instanceof Long
            || value instanceof Short
            || value instanceof Byte;
    return isInteger ? (Long) ((Number) value).longValue() : null;
  }

  /** Its classes, its message, and whether the project's own code worded that. */
  static Object ofThrown(Throwable thrown, boolean detailed, Predicate<String> isProjectClass) {
    List<String> lineage = new ArrayList<>();
    for (Class<?> type = thrown.getClass(); type != Object.class; type = type.getSuperclass()) {
      lineage.add(type.getName());
    }
    String message = null;
    boolean isOwn = false;
    try {
      message = thrown instanceof NullPointerException ? null : thrown.getMessage();
      StackTraceElement[] frames = detailed ? thrown.getStackTrace() : new StackTraceElement[0];
      isOwn =
          frames.length > 0
              && isProjectClass.test(frames[0].getClassName())
              && thrown.getCause() == null;
    } catch (RuntimeException | Error brokenMessage) {
      // Then it has none to assert on.
    }
    return Map.of("thrown", Arrays.asList(lineage, simple(message, detailed), isOwn));
  }
}
