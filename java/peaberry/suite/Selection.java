package peaberry.suite;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import peaberry.wire.Request;

/** Which tests the build, and the user, want run. */
public final class Selection {
  /** All that the build hands to the engines, in its order. */
  public final Set<String> classes;

  private final List<Predicate<TestDescriptor>> filters = new ArrayList<>();
  private Set<String> leftOut = Set.of();

  Selection(Request settings) {
    classes = new LinkedHashSet<>(settings.list());
    for (int left = settings.integer(); left > 0; left--) {
      addNames(settings.list(), true);
      addNames(settings.list(), false);
      String kind = settings.text();
      List<String> spared = settings.list();
      addTags(settings.list(), true, kind, spared);
      addTags(settings.list(), false, kind, spared);
    }
  }

  private void addNames(List<String> expressions, boolean wanted) {
    if (!expressions.isEmpty()) {
      Pattern any = Pattern.compile("(?:" + String.join(")|(?:", expressions) + ")");
      filters.add(test -> wanted == names(test).stream().anyMatch(any.asMatchPredicate()));
    }
  }

  private void addTags(List<String> tags, boolean wanted, String kind, List<String> spared) {
    if (tags.isEmpty()) {
      return;
    }
    if (kind.equals("CategoryNames")) {
      filters.add(
          test -> !engine(test).equals("junit-vintage") || wanted == Categories.hasAny(test, tags));
      return;
    }
    PostDiscoveryFilter filter = wanted ? TagFilter.includeTags(tags) : TagFilter.excludeTags(tags);
    boolean categories = kind.equals("Categories");
    filters.add(test ->
        spared.contains(engine(test))
            || filter.apply(categories ? Categories.withSupertypes(test) : test).included());
  }

  private static String engine(TestDescriptor test) {
    return test.getUniqueId().getEngineId().orElse("");
  }

  /** A test also goes by the names of the classes and suites around it. */
  private static List<String> names(TestDescriptor test) {
    List<String> names = new ArrayList<>();
    String method = test.getDisplayName();
    for (TestDescriptor at = test; at != null; at = at.getParent().orElse(null)) {
      TestSource source = at.getSource().orElse(null);
      if (source instanceof MethodSource) {
        method = ((MethodSource) source).getMethodName();
        names.add(((MethodSource) source).getClassName().replace('.', '/') + "#" + method);
      } else if (source instanceof ClassSource) {
        names.add(((ClassSource) source).getClassName().replace('.', '/') + "#" + method);
      }
    }
    return names;
  }

  /** The class, not initialised, or null where it cannot be loaded. */
  public static Class<?> load(String name) {
    try {
      return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException | LinkageError unloadable) {
      return null;
    }
  }

  /** Leaves out the inner classes that run with their outer ones, and would otherwise run twice. */
  List<DiscoverySelector> selectors(List<String> names) {
    List<DiscoverySelector> selectors = new ArrayList<>();
    for (String name : names) {
      int cut = name.lastIndexOf('$');
      Class<?> nested = cut > 0 && classes.contains(name.substring(0, cut)) ? load(name) : null;
      if (nested == null || Modifier.isStatic(nested.getModifiers())) {
        selectors.add(DiscoverySelectors.selectClass(name));
      }
    }
    return selectors;
  }

  /** Until the next call, the tests with these unique ids are not admitted. */
  void leaveOut(List<String> ids) {
    leftOut = new HashSet<>(ids);
  }

  public boolean admits(TestDescriptor test) {
    for (Predicate<TestDescriptor> filter : filters) {
      if (!filter.test(test)) {
        return false;
      }
    }
    return leftOut.isEmpty() || !leftOut.contains(test.getUniqueId().toString());
  }
}
