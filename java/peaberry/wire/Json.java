package peaberry.wire;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Writes JSON. A library for it would clash with the ones on users' class paths. */
public final class Json {
  private Json() {}

  /** An object made of alternating keys and values. */
  public static Map<String, Object> object(Object... entries) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < entries.length; i += 2) {
      object.put((String) entries[i], entries[i + 1]);
    }
    return object;
  }

  static StringBuilder write(Object value, StringBuilder out) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return out.append(value);
    }
    if (value instanceof Object[]) {
      return write(Arrays.asList((Object[]) value), out);
    }
    String separator = "";
    if (value instanceof Map) {
      out.append('{');
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        quote(entry.getKey().toString(), out.append(separator));
        write(entry.getValue(), out.append(':'));
        separator = ",";
      }
      return out.append('}');
    }
    if (value instanceof java.util.Collection) {
      out.append('[');
      for (Object item : (Iterable<?>) value) {
        write(item, out.append(separator));
        separator = ",";
      }
      return out.append(']');
    }
    return quote(value.toString(), out);
  }

  private static StringBuilder quote(String text, StringBuilder out) {
    out.append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '"' || c == '\\') {
        out.append('\\').append(c);
      } else if (c < ' ') {
        out.append("\\u00").append(c >> 4).append(Character.forDigit(c & 15, 16));
      } else {
        out.append(c);
      }
    }
    return out.append('"');
  }
}
