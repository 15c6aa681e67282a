package peaberry.state;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Where the fields of a class, or of its instances, lie in memory. */
final class Layout {
  /** The views that a JDK map makes on first use; having one changes nothing. */
  private static final Set<String> VIEWS =
      Set.of("keySet", "entrySet", "values", "navigableKeySet", "descendingMap");

  private static final ClassValue<Layout> OF_INSTANCES =
      new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
          return new Layout(type, false);
        }
      };

  final Field[] fields;
  final long[] offsets;

  /** Zero marks a reference. */
  final int[] sizes;

  final boolean mutable;
  Object staticBase;

  static Layout ofInstances(Class<?> type) {
    return OF_INSTANCES.get(type);
  }

  static Layout ofStatics(Class<?> type) {
    return new Layout(type, true);
  }

  private Layout(Class<?> type, boolean statics) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = statics ? null : owner.getSuperclass()) {
      for (Field field : declaredFields(owner)) {
        boolean view = owner.getClassLoader() == null && VIEWS.contains(field.getName());
        if (Modifier.isStatic(field.getModifiers()) == statics
            && !view
            && !(statics && field.isSynthetic())) {
          fields.add(field);
        }
      }
    }
    this.fields = fields.toArray(new Field[0]);
    offsets = new long[fields.size()];
    sizes = new int[fields.size()];
    boolean anyMutable = false;
    for (int i = 0; i < offsets.length; i++) {
      Field field = fields.get(i);
      if (statics) {
        staticBase = Memory.UNSAFE.staticFieldBase(field);
      }
      offsets[i] =
          statics ? Memory.UNSAFE.staticFieldOffset(field) : Memory.UNSAFE.objectFieldOffset(field);
      sizes[i] = size(field.getType());
      anyMutable |= !Modifier.isFinal(field.getModifiers());
    }
    mutable = anyMutable;
  }

  private static Field[] declaredFields(Class<?> type) {
    try {
      return type.getDeclaredFields();
    } catch (LinkageError optionalDependencyIsAbsent) {
      return new Field[0];
    }
  }

  private static int size(Class<?> type) {
    if (!type.isPrimitive()) {
      return 0;
    }
    if (type == boolean.class || type == byte.class) {
      return 1;
    }
    if (type == char.class || type == short.class) {
      return 2;
    }
    return type == int.class || type == float.class ? 4 : 8;
  }
}
