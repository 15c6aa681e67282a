package peaberry.state;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import jdk.internal.misc.Unsafe;

/**
 * Reads and writes any field. Reflection would initialise classes, and would need the JDK's
 * packages opened, which changes what the tests themselves can do.
 */
final class Memory {
  static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final MethodHandle GET =
      accessor("get", MethodType.methodType(Object.class, Object.class, long.class));
  private static final MethodHandle PUT =
      accessor("put", MethodType.methodType(void.class, Object.class, long.class, Object.class));

  private Memory() {}

  private static MethodHandle accessor(String verb, MethodType type) {
    String name = verb + (Runtime.version().feature() < 12 ? "Object" : "Reference");
    try {
      return MethodHandles.lookup().findVirtual(Unsafe.class, name, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  static Object reference(Object base, long offset) {
    try {
      return (Object) GET.invokeExact(UNSAFE, base, offset);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  static void setReference(Object base, long offset, Object value) {
    try {
      PUT.invokeExact(UNSAFE, base, offset, value);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  static long bits(Object base, long offset, int bytes) {
    switch (bytes) {
      case 1:
        return UNSAFE.getByte(base, offset);
      case 2:
        return UNSAFE.getShort(base, offset);
      case 4:
        return UNSAFE.getInt(base, offset);
      default:
        return UNSAFE.getLong(base, offset);
    }
  }

  /** A size of zero marks a reference. */
  static Object boxed(Object base, long offset, Class<?> type, int size) {
    if (size == 0) {
      return reference(base, offset);
    }
    long bits = bits(base, offset, size);
    if (type == boolean.class) {
      return bits != 0;
    } else if (type == char.class) {
      return (char) bits;
    } else if (type == float.class) {
      return Float.intBitsToFloat((int) bits);
    } else if (type == double.class) {
      return Double.longBitsToDouble(bits);
    }
    return bits;
  }

  static void setBits(Object base, long offset, int bytes, long value) {
    switch (bytes) {
      case 1:
        UNSAFE.putByte(base, offset, (byte) value);
        break;
      case 2:
        UNSAFE.putShort(base, offset, (short) value);
        break;
      case 4:
        UNSAFE.putInt(base, offset, (int) value);
        break;
      default:
        UNSAFE.putLong(base, offset, value);
    }
  }
}
