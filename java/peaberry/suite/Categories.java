package peaberry.suite;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** JUnit 4's categories, in the two ways that builds read them. */
final class Categories {
  private Categories() {}

  static TestDescriptor withSupertypes(TestDescriptor test) {
    Set<String> tags = new HashSet<>();
    test.getTags().forEach(tag -> addSupertypes(Selection.load(tag.getName()), tags));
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

  /** The engine's tags will not do for this, since they include supertypes. */
  static boolean hasAny(TestDescriptor test, List<String> names) {
    return declarations(test.getSource().orElse(null))
        .flatMap(it -> Arrays.stream(it.getAnnotations()))
        .flatMap(Categories::namedBy)
        .anyMatch(it -> names.contains(it.getName()) || names.contains(it.getSimpleName()));
  }

  private static Stream<AnnotatedElement> declarations(TestSource source) {
    if (source instanceof ClassSource) {
      return Stream.ofNullable(Selection.load(((ClassSource) source).getClassName()));
    }
    MethodSource method = source instanceof MethodSource ? (MethodSource) source : null;
    Class<?> type = method == null ? null : Selection.load(method.getClassName());
    if (type == null) {
      return Stream.empty();
    }
    return Stream.concat(
        Stream.of(type),
        Arrays.stream(type.getMethods()).filter(it -> it.getName().equals(method.getMethodName())));
  }

  /** It goes by reflection, since a project need not have JUnit 4. */
  private static Stream<Class<?>> namedBy(Annotation annotation) {
    Class<?> type = annotation.annotationType();
    if (!type.getName().equals("org.junit.experimental.categories.Category")) {
      return Stream.empty();
    }
    try {
      return Arrays.stream((Class<?>[]) type.getMethod("value").invoke(annotation));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
