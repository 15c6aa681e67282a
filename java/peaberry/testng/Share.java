package peaberry.testng;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.testng.IAlterSuiteListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.annotations.Test;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;
import peaberry.suite.Selection;

/** Cuts the suites down to the selected classes, and to what those need of the others. */
final class Share implements IAlterSuiteListener, IMethodInterceptor {
  private static final String ANNOTATIONS = "org.testng.annotations.";
  private static final String SERVES_ALL = "(Before|After)(Suite|Test|Groups)|Listeners|Factory";

  private static final ClassValue<Traits> TRAITS =
      new ClassValue<>() {
        @Override
        protected Traits computeValue(Class<?> type) {
          return new Traits(type);
        }
      };

  private final Set<String> selected;
  private final Selection selection;
  private final Reporter reporter;

  /**
   * Classes that stay only for the set-up that they do for all, or for the tests that they make.
   */
  private final Set<Class<?>> servants = new HashSet<>();

  Share(Set<String> selected, Selection selection, Reporter reporter) {
    this.selected = selected;
    this.selection = selection;
    this.reporter = reporter;
  }

  Class<?>[] testClasses() {
    return selection.classes.stream()
        .map(Selection::load)
        .filter(type -> type != null && TRAITS.get(type).isAnnotated)
        .toArray(Class<?>[]::new);
  }

  @Override
  public void alter(List<XmlSuite> suites) {
    for (XmlSuite suite : suites) {
      suite.setParallel(XmlSuite.ParallelMode.NONE);
      suite.setDataProviderThreadCount(1);
      Map<XmlTest, List<XmlClass>> listed = new LinkedHashMap<>();
      suite.getTests().forEach(test -> listed.put(test, classesOf(test)));
      List<Class<?>> chosen = new ArrayList<>();
      listed
          .values()
          .forEach(classes ->
              classes.stream()
                  .filter(this::isSelected)
                  .forEach(it -> chosen.add(it.getSupportClass())));
      boolean needsAll = chosen.stream().anyMatch(type -> TRAITS.get(type).dependsOnOthers);
      Set<Class<?>> served = new HashSet<>();
      chosen.forEach(type -> served.addAll(TRAITS.get(type).servingTypes));
      listed.forEach((test, classes) -> {
        classes.removeIf(
            it -> !needsAll && !isSelected(it) && (chosen.isEmpty() || !serves(it, served)));
        test.setParallel(XmlSuite.ParallelMode.NONE);
        test.setXmlPackages(new ArrayList<>());
        test.setXmlClasses(classes);
      });
      suite.setXmlPackages(new ArrayList<>());
      alter(suite.getChildSuites());
    }
  }

  private static List<XmlClass> classesOf(XmlTest test) {
    List<XmlClass> classes = new ArrayList<>(test.getXmlClasses());
    Stream.concat(test.getXmlPackages().stream(), test.getSuite().getXmlPackages().stream())
        .forEach(it -> classes.addAll(it.getXmlClasses()));
    return classes;
  }

  /** A suite may list a class that the build does not know of. That goes with the first one. */
  private boolean isSelected(XmlClass listed) {
    boolean isKnown = selection.classes.contains(listed.getName());
    return selected.contains(isKnown ? listed.getName() : selection.classes.iterator().next());
  }

  /** A base class's set-up needs only one of its subclasses. */
  private boolean serves(XmlClass listed, Set<Class<?>> served) {
    Class<?> type = listed.getSupportClass();
    boolean isAbstract = java.lang.reflect.Modifier.isAbstract(type.getModifiers());
    if (!isAbstract && served.addAll(TRAITS.get(type).servingTypes)) {
      servants.add(type);
    }
    return servants.contains(type);
  }

  @Override
  public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
    List<IMethodInstance> kept = new ArrayList<>(methods);
    kept.removeIf(it ->
        servants.contains(it.getMethod().getTestClass().getRealClass())
            || !selection.admits(reporter.describe(it.getMethod())));
    return kept;
  }

  /** What TestNG's annotations say of a class and its supertypes. */
  private static final class Traits {
    boolean isAnnotated;
    boolean dependsOnOthers;

    /** Those that declare set-up or listeners for more than their own tests. */
    final Set<Class<?>> servingTypes = new HashSet<>();

    Traits(Class<?> type) {
      try {
        for (Class<?> at = type; at != null; at = at.getSuperclass()) {
          read(at);
          Arrays.stream(at.getDeclaredMethods()).forEach(this::read);
          Arrays.stream(at.getDeclaredConstructors()).forEach(this::read);
        }
        Arrays.stream(type.getMethods()).forEach(this::read);
      } catch (LinkageError optionalDependencyIsAbsent) {
        // TestNG passes such a class over too.
      }
    }

    private void read(AnnotatedElement element) {
      for (Annotation annotation : element.getDeclaredAnnotations()) {
        String name = annotation.annotationType().getName();
        if (name.startsWith(ANNOTATIONS)) {
          isAnnotated = true;
          if (name.substring(ANNOTATIONS.length()).matches(SERVES_ALL)
              && !(element instanceof Constructor)) {
            servingTypes.add(
                element instanceof Member
                    ? ((Member) element).getDeclaringClass()
                    : (Class<?>) element);
          }
        }
        if (annotation instanceof Test) {
          Test test = (Test) annotation;
          dependsOnOthers |=
              test.dependsOnGroups().length > 0
                  || Arrays.stream(test.dependsOnMethods()).anyMatch(it -> it.contains("."));
        }
      }
    }
  }
}
