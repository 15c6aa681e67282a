package peaberry.worker;

import static peaberry.wire.Json.object;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What source code can use of a class, with all that it inherits. Types have binary names, and the
 * class's own type parameters are {@code #0}, {@code #1} and so on.
 */
final class Catalogue {
  private final Class<?> described;
  private final Map<Type, String> variables = new HashMap<>();
  private final Set<Class<?>> supertypes = new LinkedHashSet<>();

  private Catalogue(Class<?> described) {
    this.described = described;
    for (TypeVariable<?> variable : described.getTypeParameters()) {
      variables.put(variable, "#" + variables.size());
    }
    inherit(described);
  }

  static Object describe(List<String> names) {
    List<Object> classes = new ArrayList<>();
    for (String name : names) {
      try {
        Class<?> type = Player.type(name);
        if (canBeNamed(type)) {
          classes.add(new Catalogue(type).describe());
        }
      } catch (ClassNotFoundException | LinkageError | TypeNotPresentException unloadable) {
        // Then no test can use it either.
      }
    }
    return classes;
  }

  private static boolean canBeNamed(Class<?> type) {
    return type == null
        || type.getCanonicalName() != null
            && !Modifier.isPrivate(type.getModifiers())
            && canBeNamed(type.getEnclosingClass());
  }

  private static boolean isPublic(Class<?> type) {
    return type == null
        || Modifier.isPublic(type.getModifiers()) && isPublic(type.getEnclosingClass());
  }

  private void inherit(Type type) {
    if (type == null) {
      return;
    }
    Class<?> raw =
        (Class<?>)
            (type instanceof ParameterizedType ? ((ParameterizedType) type).getRawType() : type);
    if (supertypes.add(raw)) {
      for (int i = 0; type != raw && i < raw.getTypeParameters().length; i++) {
        variables.put(
            raw.getTypeParameters()[i],
            spell(((ParameterizedType) type).getActualTypeArguments()[i]));
      }
      inherit(raw.getGenericSuperclass());
      Arrays.stream(raw.getGenericInterfaces()).forEach(this::inherit);
    }
  }

  private String spell(Type type) {
    if (type instanceof ParameterizedType) {
      ParameterizedType generic = (ParameterizedType) type;
      return spell(generic.getRawType())
          + Arrays.stream(generic.getActualTypeArguments())
              .map(this::spell)
              .collect(Collectors.joining(", ", "<", ">"));
    } else if (type instanceof GenericArrayType) {
      return spell(((GenericArrayType) type).getGenericComponentType()) + "[]";
    } else if (type instanceof WildcardType) {
      Type[] lower = ((WildcardType) type).getLowerBounds();
      Type upper = ((WildcardType) type).getUpperBounds()[0];
      return lower.length > 0
          ? "? super " + spell(lower[0])
          : upper == Object.class ? "?" : "? extends " + spell(upper);
    }
    return variables.getOrDefault(type, bound(type));
  }

  private static String bound(Type type) {
    if (type instanceof TypeVariable) {
      return bound(((TypeVariable<?>) type).getBounds()[0]);
    }
    return (type instanceof ParameterizedType ? ((ParameterizedType) type).getRawType() : type)
        .getTypeName();
  }

  private Object describe() {
    List<Member> members = new ArrayList<>();
    boolean isInner = described.isMemberClass() && !Modifier.isStatic(described.getModifiers());
    if (!isInner && !Modifier.isAbstract(described.getModifiers())) {
      members.addAll(sorted(described.getDeclaredConstructors()));
    }
    members.addAll(sorted(described.getDeclaredFields()));
    supertypes.forEach(owner -> members.addAll(sorted(owner.getDeclaredMethods())));
    List<Object> usable = new ArrayList<>();
    Set<Object> signatures = new HashSet<>();
    for (Member member : members) {
      Class<?> owner = member.getDeclaringClass();
      boolean isHidden =
          !Modifier.isPublic(member.getModifiers())
              && (Modifier.isPrivate(member.getModifiers())
                  || !owner.getPackageName().equals(described.getPackageName()));
      boolean isInherited = owner != described;
      if (!isHidden
          && !member.isSynthetic()
          && !(isInherited && Modifier.isStatic(member.getModifiers()))) {
        Map<String, Object> entry = describe(member);
        if (signatures.add(List.of(member.getClass(), member.getName(), entry.get("parameters")))) {
          usable.add(entry);
        }
      }
    }
    return object(
        "name", described.getName(),
        "is_public", isPublic(described),
        "bounds", Arrays.stream(described.getTypeParameters()).map(Catalogue::bound).toArray(),
        "supertypes", supertypes.stream().map(Class::getName).toArray(),
        "members", usable);
  }

  /** Reflection promises no order. */
  private static List<Member> sorted(Member[] members) {
    return Arrays.stream(members)
        .sorted(Comparator.comparing(Object::toString))
        .collect(Collectors.toList());
  }

  private Map<String, Object> describe(Member member) {
    Executable call = member instanceof Executable ? (Executable) member : null;
    Type result =
        call == null
            ? ((Field) member).getGenericType()
            : call instanceof Method ? ((Method) call).getGenericReturnType() : described;
    // The public classes of the JDK repeat what they inherit from its hidden ones.
    boolean isRepeated =
        member instanceof Method
            && member.getDeclaringClass().getClassLoader() == null
            && !Modifier.isPublic(member.getDeclaringClass().getModifiers());
    return object(
        "owner",
        described.getName(),
        "class",
        (isRepeated ? described : member.getDeclaringClass()).getName(),
        "name",
        member instanceof Constructor ? "<init>" : member.getName(),
        "erased",
        call == null
            ? List.of()
            : Arrays.stream(call.getParameterTypes()).map(Class::getTypeName).toArray(),
        "parameters",
        call == null
            ? List.of()
            : Arrays.stream(call.getGenericParameterTypes())
                .map(this::spell)
                .collect(Collectors.toList()),
        "result",
        spell(result),
        "is_field",
        call == null,
        "is_static",
        Modifier.isStatic(member.getModifiers()),
        "is_public",
        Modifier.isPublic(member.getModifiers()) && isPublic(described),
        "is_varargs",
        call != null && call.isVarArgs(),
        "throws",
        call != null
            && Arrays.stream(call.getExceptionTypes())
                .anyMatch(it -> !RuntimeException.class.isAssignableFrom(it)),
        "is_deprecated",
        ((AccessibleObject) member).isAnnotationPresent(Deprecated.class)
            || described.isAnnotationPresent(Deprecated.class));
  }
}
