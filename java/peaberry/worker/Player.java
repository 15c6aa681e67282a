package peaberry.worker;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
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

  /** Looking a member up takes longer than most calls. These are of one class loader. */
  private static final Map<List<Object>, AccessibleObject> MEMBERS = new HashMap<>();

  private static ClassLoader loaderOfMembers;

  enum Ending {
    FINISHED,
    THREW,
    /** A value was not of the kind that its use needs. */
    BROKEN
  }

  private interface Instruction {
    Object run(List<Object> values) throws ReflectiveOperationException;
  }

  private final List<Instruction> instructions = new ArrayList<>();

  /** The registers that each call takes. Other instructions have none. */
  final List<int[]> inputs = new ArrayList<>();

  Player(Request script) {
    for (int left = script.integer(); left > 0; left--) {
      inputs.add(new int[0]);
      instructions.add(read(script));
    }
  }

  int length() {
    return instructions.size();
  }

  /**
   * Adds what each instruction gives to the values. One that throws gives its exception. The
   * listener hears of each before it runs, and of the end.
   */
  Ending play(List<Object> values, IntConsumer listener) {
    try {
      for (Instruction instruction : instructions) {
        listener.accept(values.size());
        values.add(instruction.run(values));
      }
      listener.accept(values.size());
      return Ending.FINISHED;
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof OutOfMemoryError) {
        return Ending.BROKEN;
      }
      values.add(thrown.getCause());
      return Ending.THREW;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError misfit) {
      return Ending.BROKEN;
    }
  }

  private Instruction read(Request script) {
    String kind = script.text();
    if (kind.equals("null")) {
      return values -> null;
    }
    String word = script.text();
    switch (kind) {
      case "text":
        char[] units = new char[word.length() / 4];
        for (int i = 0; i < units.length; i++) {
          units[i] = (char) Integer.parseInt(word, 4 * i, 4 * i + 4, 16);
        }
        String text = new String(units).intern();
        return values -> text;
      case "class":
        return values -> type(word);
      case "blank":
        return values -> blank(type(word));
      case "length":
        return values -> Array.getLength(values.get(Integer.parseInt(word)));
      case "element":
        int index = script.integer();
        return values -> Array.get(values.get(Integer.parseInt(word)), index);
      case "array":
        int[] items = registers(script);
        return values -> array(type(word), pick(values, items));
      case "get":
      case "set":
      case "call":
        return access(kind, word, script);
      default:
        Object number = primitive(kind, Long.parseLong(word));
        return values -> number;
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

  private static int[] registers(Request script) {
    return script.list().stream().mapToInt(Integer::parseInt).toArray();
  }

  static Object[] pick(List<Object> values, int[] registers) {
    Object[] picked = new Object[registers.length];
    Arrays.setAll(picked, at -> values.get(registers[at]));
    return picked;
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

  private Instruction access(String kind, String owner, Request script) {
    String name = script.text();
    List<String> parameters = script.list();
    int[] receiver = registers(script);
    int[] arguments = kind.equals("get") ? new int[0] : registers(script);
    inputs.set(
        inputs.size() - 1,
        IntStream.concat(Arrays.stream(receiver), Arrays.stream(arguments)).toArray());
    return values -> {
      AccessibleObject member = member(kind.equals("call"), owner, name, parameters);
      Object object = receiver.length == 0 ? null : values.get(receiver[0]);
      if (member instanceof Constructor) {
        return ((Constructor<?>) member).newInstance(pick(values, arguments));
      } else if (member instanceof Method) {
        return ((Method) member).invoke(object, pick(values, arguments));
      } else if (kind.equals("get")) {
        return ((Field) member).get(object);
      }
      ((Field) member).set(object, values.get(arguments[0]));
      return null;
    };
  }

  private static AccessibleObject member(
      boolean isCall, String owner, String name, List<String> parameters)
      throws ReflectiveOperationException {
    if (loaderOfMembers != Thread.currentThread().getContextClassLoader()) {
      loaderOfMembers = Thread.currentThread().getContextClassLoader();
      MEMBERS.clear();
    }
    List<Object> key = List.of(isCall, owner, name, parameters);
    AccessibleObject member = MEMBERS.get(key);
    if (member == null) {
      Class<?>[] types = new Class<?>[parameters.size()];
      for (int i = 0; i < types.length; i++) {
        types[i] = type(parameters.get(i));
      }
      Class<?> type = type(owner);
      member =
          !isCall
              ? type.getDeclaredField(name)
              : name.equals("<init>")
                  ? type.getDeclaredConstructor(types)
                  : type.getDeclaredMethod(name, types);
      member.trySetAccessible();
      MEMBERS.put(key, member);
    }
    return member;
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
