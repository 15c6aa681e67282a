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
      boolean categories = settings.flag();
      List<String> included = settings.list();
      List<String> excluded = settings.list();
      if (!included.isEmpty()) {
        addTags(TagFilter.includeTags(included), categories);
      }
      if (!excluded.isEmpty()) {
        addTags(TagFilter.excludeTags(excluded), categories);
      }
    }
  }

  private void addNames(List<String> expressions, boolean wanted) {
    if (!expressions.isEmpty()) {
      Pattern any = Pattern.compile("(?:" + String.join(")|(?:", expressions) + ")");
      filters.add(test -> wanted == names(test).stream().anyMatch(any.asMatchPredicate()));
    }
  }

  private void addTags(PostDiscoveryFilter filter, boolean categories) {
    filters.add(test -> filter.apply(categories ? withSupertypes(test) : test).included());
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

  private static TestDescriptor withSupertypes(TestDescriptor test) {
    Set<String> tags = new HashSet<>();
    test.getTags().forEach(tag -> addSupertypes(load(tag.getName()), tags));
    return new Described(test.getUniqueId(), null, tags);
  }

  private static void addSupertypes(Class<?> type, Set<String> names) {
    if (type != null) {
      names.add(type.getName());
      names.add(type.getSimpleName());
      addSupertypes(type.getSuperclass(), names);
      for (Class<?> face : type.getInterfaces()) {
        addSupertypes(face, names);
      }
    }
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
