package peaberry.state;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** The JVM-wide settings that a test or a mutant can change. */
final class Settings extends Cell {
  // First, because asking for the zone sets a property.
  private final TimeZone zone = TimeZone.getDefault();
  private final Properties properties = System.getProperties();
  private final Map<Object, Object> entries = new HashMap<>(properties);
  private final Locale locale = Locale.getDefault();
  private final Locale display = Locale.getDefault(Locale.Category.DISPLAY);
  private final Locale format = Locale.getDefault(Locale.Category.FORMAT);
  private final java.io.InputStream in = System.in;
  private final java.io.PrintStream out = System.out;
  private final java.io.PrintStream err = System.err;
  private final Thread.UncaughtExceptionHandler handler =
      Thread.getDefaultUncaughtExceptionHandler();

  @Override
  Cell again() {
    return new Settings();
  }

  @Override
  boolean changed() {
    return properties != System.getProperties()
        || !entries.equals(properties)
        || !zone.getID().equals(TimeZone.getDefault().getID())
        || locale != Locale.getDefault()
        || display != Locale.getDefault(Locale.Category.DISPLAY)
        || format != Locale.getDefault(Locale.Category.FORMAT)
        || in != System.in
        || out != System.out
        || err != System.err
        || handler != Thread.getDefaultUncaughtExceptionHandler();
  }

  @Override
  void restore() {
    properties.keySet().retainAll(entries.keySet());
    properties.putAll(entries);
    System.setProperties(properties);
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
    Locale.setDefault(Locale.Category.DISPLAY, display);
    Locale.setDefault(Locale.Category.FORMAT, format);
    System.setIn(in);
    System.setOut(out);
    System.setErr(err);
    Thread.setDefaultUncaughtExceptionHandler(handler);
  }

  @Override
  long primitiveHash() {
    // A temporary file has a new number each time, as the folder that Tomcat names here does.
    Map<Object, Object> steady = new HashMap<>(entries);
    String temporary = String.valueOf(entries.get("java.io.tmpdir"));
    steady.replaceAll((key, value) ->
        value instanceof String && ((String) value).startsWith(temporary)
            ? ((String) value).substring(temporary.length()).replaceAll("[0-9]{10,}", "")
            : value);
    return Arrays.hashCode(new Object[] {steady, zone.getID(), locale, display, format});
  }

  @Override
  Object[] references() {
    return new Object[] {in, out, err, handler};
  }
}
