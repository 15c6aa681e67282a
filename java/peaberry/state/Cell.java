package peaberry.state;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;

/** A saved copy of the contents of one object, one array or one class's static fields. */
abstract class Cell {
  private static final Object[] NO_REFERENCES = {};

  static Cell of(Object object) {
    if (object instanceof Object[]) {
      return new References((Object[]) object);
    }
    return object.getClass().isArray()
        ? new Primitives(object)
        : new Fields(object, Layout.ofInstances(object.getClass()));
  }

  static Cell ofStatics(Class<?> type) {
    Layout layout = Layout.ofStatics(type);
    return new Fields(layout.staticBase, layout);
  }

  /** A new copy of the same thing as it is now. */
  abstract Cell again();

  abstract boolean changed();

  abstract void restore();

  /** A hash of the saved contents other than references. */
  abstract long primitiveHash();

  Object[] references() {
    return NO_REFERENCES;
  }

  boolean canChange() {
    return true;
  }

  private static final class Fields extends Cell {
    private final Object base;
    private final Layout layout;
    private final long[] bits;
    private final Object[] references;

    Fields(Object base, Layout layout) {
      this.base = base;
      this.layout = layout;
      bits = new long[layout.offsets.length];
      references = new Object[bits.length];
      for (int i = 0; i < bits.length; i++) {
        if (layout.sizes[i] == 0) {
          references[i] = Memory.reference(base, layout.offsets[i]);
        } else {
          bits[i] = Memory.bits(base, layout.offsets[i], layout.sizes[i]);
        }
      }
    }

    @Override
    Cell again() {
      return new Fields(base, layout);
    }

    @Override
    boolean changed() {
      for (int i = 0; i < bits.length; i++) {
        if (layout.sizes[i] == 0
            ? references[i] != Memory.reference(base, layout.offsets[i])
            : bits[i] != Memory.bits(base, layout.offsets[i], layout.sizes[i])) {
          return true;
        }
      }
      return false;
    }

    @Override
    void restore() {
      for (int i = 0; i < bits.length; i++) {
        if (layout.sizes[i] == 0) {
          Memory.setReference(base, layout.offsets[i], references[i]);
        } else {
          Memory.setBits(base, layout.offsets[i], layout.sizes[i], bits[i]);
        }
      }
    }

    @Override
    long primitiveHash() {
      long hash = 0;
      for (long value : bits) {
        hash = Digest.mix(hash, value);
      }
      return hash;
    }

    @Override
    Object[] references() {
      return references;
    }

    @Override
    boolean canChange() {
      return layout.mutable;
    }
  }

  private static final class References extends Cell {
    private final Object[] array;
    private final Object[] saved;

    References(Object[] array) {
      this.array = array;
      saved = array.clone();
    }

    @Override
    Cell again() {
      return new References(array);
    }

    @Override
    boolean changed() {
      for (int i = 0; i < saved.length; i++) {
        if (saved[i] != array[i]) {
          return true;
        }
      }
      return false;
    }

    @Override
    void restore() {
      System.arraycopy(saved, 0, array, 0, saved.length);
    }

    @Override
    long primitiveHash() {
      return saved.length;
    }

    @Override
    Object[] references() {
      return saved;
    }
  }

  private static final class Primitives extends Cell {
    private final Object array;
    private final Object saved;

    Primitives(Object array) {
      this.array = array;
      saved = Array.newInstance(array.getClass().getComponentType(), Array.getLength(array));
      System.arraycopy(array, 0, saved, 0, Array.getLength(array));
    }

    @Override
    Cell again() {
      return new Primitives(array);
    }

    @Override
    boolean changed() {
      return !Objects.deepEquals(array, saved);
    }

    @Override
    void restore() {
      System.arraycopy(saved, 0, array, 0, Array.getLength(array));
    }

    @Override
    long primitiveHash() {
      return Arrays.deepHashCode(new Object[] {saved});
    }
  }
}
