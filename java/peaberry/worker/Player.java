package peaberry.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import jdk.internal.misc.Unsafe;
import peaberry.wire.Request;

/** Carries out a script: a few statements that build values and call the project's code. */
final class Player {
  private static final Map<String, Class<?>> PRIMITIVES =
      Map.of(
          "boolean", boolean.class,
          "byte", byte.class,
          "short", short.class,
          "char", char.class,
          "int", int.class,
          "long", long.class,
          "float", float.class,
          "double", double.class);

  /** What each instruction gave. The one that threw, if any, gave its exception. */
  final List<Object> values = new ArrayList<>();

  boolean threw;
  private final Request script;

  Player(Request script) {
    this.script = script;
  }

  /** Only the project's own exceptions are results. */
  void play(int length) throws ReflectiveOperationException {
    try {
      while (values.size() < length) {
        values.add(next());
      }
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof OutOfMemoryError) {
        throw (OutOfMemoryError) thrown.getCause();
      }
      values.add(thrown.getCause());
      threw = true;
    }
  }

  private Object next() throws ReflectiveOperationException {
    String kind = script.text();
    switch (kind) {
      case "null":
        return null;
      case "text":
        StringBuilder text = new StringBuilder();
        script.list().forEach(unit -> text.append((char) Integer.parseInt(unit)));
        return text.toString().intern();
      case "class":
        return type(script.text());
      case "array":
        return array(type(script.text()), registers());
      case "blank":
        return blank(type(script.text()));
      case "get":
      case "set":
      case "call":
        return access(kind);
      default:
        return primitive(kind, Long.parseLong(script.text()));
    }
  }

  private static Object primitive(String type, long bits) {
    switch (type) {
      case "boolean":
        return bits != 0;
      case "byte":
        return (byte) bits;
      case "short":
        return (short) bits;
      case "char":
        return (char) bits;
      case "int":
        return (int) bits;
      case "float":
        return Float.intBitsToFloat((int) bits);
      case "double":
        return Double.longBitsToDouble(bits);
      default:
        return bits;
    }
  }

  private Object[] registers() {
    return script.list().stream().map(index -> values.get(Integer.parseInt(index))).toArray();
  }

  private static Object array(Class<?> element, Object[] items) {
    Object array = Array.newInstance(element, items.length);
    for (int i = 0; i < items.length; i++) {
      Array.set(array, i, items[i]);
    }
    return array;
  }

  private static Object blank(Class<?> type) throws ReflectiveOperationException {
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == 0 && constructor.trySetAccessible()) {
        return constructor.newInstance();
      }
    }
    return Unsafe.getUnsafe().allocateInstance(type);
  }

  private Object access(String kind) throws ReflectiveOperationException {
    Class<?> owner = type(script.text());
    String name = script.text();
    List<Class<?>> types = new ArrayList<>();
    for (String parameter : script.list()) {
      types.add(type(parameter));
    }
    Class<?>[] parameters = types.toArray(new Class<?>[0]);
    Object[] receiver = registers();
    Object object = receiver.length == 0 ? null : receiver[0];
    if (name.equals("<init>")) {
      Constructor<?> constructor = owner.getDeclaredConstructor(parameters);
      constructor.trySetAccessible();
      return constructor.newInstance(registers());
    } else if (kind.equals("call")) {
      Method method = owner.getDeclaredMethod(name, parameters);
      method.trySetAccessible();
      return method.invoke(object, registers());
    }
    Field field = owner.getDeclaredField(name);
    field.trySetAccessible();
    if (kind.equals("get")) {
      return field.get(object);
    }
    field.set(object, registers()[0]);
    return null;
  }

  static Class<?> type(String name) throws ClassNotFoundException {
    if (name.endsWith("[]")) {
      return Array.newInstance(type(name.substring(0, name.length() - 2)), 0).getClass();
    }
    Class<?> primitive = PRIMITIVES.get(name);
    return primitive != null
        ? primitive
        : Class.forName(name, false, Thread.currentThread().getContextClassLoader());
  }
}
