package peaberry.runtime;

import static peaberry.runtime.Probe.INFECTED;
import static peaberry.runtime.Probe.MAYBE;

/**
 * The hooks that woven code calls. Each does the original operation, or the mutant's if that is on.
 * The dollar keeps the name clear of the project's own.
 */
public final class Woven$ {
  static final int OPERATION = 0xff;

  /** Set in a point's code when evaluating the right operand, or not, could itself be seen. */
  private static final int RIGHT_MATTERS = 0x100;

  /** The left operand of a logical operator, between two hooks with no user code between them. */
  private static final ThreadLocal<Boolean> HELD = new ThreadLocal<>();

  private Woven$() {}

  /** Counts an iteration, and tells whether the loop is to call {@link #watch}. */
  public static boolean tick() {
    return --Loops.left < Loops.alarm && Loops.alarmed();
  }

  public static Loops.Watch watch(Loops.Watch earlier, Object... variables) {
    Loops.Watch watch = earlier == null ? new Loops.Watch() : earlier;
    watch.see(variables);
    return watch;
  }

  /** What a loop only appends to is no part of its state, if appending does nothing else. */
  public static Object unlessSink(Object target) {
    Class<?> type = target == null ? null : target.getClass();
    return type == StringBuilder.class
            || type == StringBuffer.class
            || type == java.io.StringWriter.class
        ? type
        : target;
  }

  public static void reach(int site) {
    if (Probe.recording) {
      Probe.hit(site);
    }
  }

  public static boolean probing() {
    return Probe.recording;
  }

  /** Whether the only mutant of this site is on. */
  public static boolean on(int site) {
    reach(site);
    if (site != Switch.site) {
      return false;
    }
    Switch.fire();
    return true;
  }

  /** Like {@link #on}, where getting this far may already have made a difference. */
  public static boolean cuts(int site) {
    if (Probe.recording) {
      Probe.infect(site, site, MAYBE);
    }
    return on(site);
  }

  public static void bomb(int site) {
    if (on(site)) {
      throw Operations.fromCaller(new Error("Bomb"));
    }
  }

  /** Whether the mutant that is on keeps only one operand: the one that is named. */
  public static boolean keeps(int site, int operand) {
    reach(site);
    return site == Switch.site && Switch.fire() == operand;
  }

  private static int operation(int site, int original) {
    return site == Switch.site ? Switch.fire() : original;
  }

  private static int code(int point) {
    return Probe.codes[point] & OPERATION;
  }

  private static void infectIf(boolean differs, int site, int point) {
    if (differs) {
      Probe.infect(site, point, INFECTED);
    }
  }

  // Unlike ==, this tells the zeros apart and finds NaN equal to itself, as assertions do.
  private static boolean differ(double a, double b) {
    return Double.compare(a, b) != 0;
  }

  public static int binary(int site, int op, int a, int b) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        int other = code(point);
        infectIf(
            b == 0 && (Operations.divides(op) || Operations.divides(other))
                ? Operations.divides(op) != Operations.divides(other)
                : Operations.binary(op, a, b) != Operations.binary(other, a, b),
            site,
            point);
      }
    }
    return Operations.binary(operation(site, op), a, b);
  }

  public static long binary(int site, int op, long a, long b) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        int other = code(point);
        infectIf(
            b == 0 && (Operations.divides(op) || Operations.divides(other))
                ? Operations.divides(op) != Operations.divides(other)
                : Operations.binary(op, a, b) != Operations.binary(other, a, b),
            site,
            point);
      }
    }
    return Operations.binary(operation(site, op), a, b);
  }

  public static float binary(int site, int op, float a, float b) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        infectIf(
            differ(
                (float) Operations.binary(op, a, b), (float) Operations.binary(code(point), a, b)),
            site,
            point);
      }
    }
    return (float) Operations.binary(operation(site, op), a, b);
  }

  public static double binary(int site, int op, double a, double b) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        infectIf(
            differ(Operations.binary(op, a, b), Operations.binary(code(point), a, b)), site, point);
      }
    }
    return Operations.binary(operation(site, op), a, b);
  }

  public static boolean binary(int site, int op, boolean a, boolean b) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        infectIf(Operations.binary(op, a, b) != Operations.binary(code(point), a, b), site, point);
      }
    }
    return Operations.binary(operation(site, op), a, b);
  }

  public static boolean compare(int site, int op, long a, long b) {
    return compared(site, op, Operations.order(a, b));
  }

  public static boolean compare(int site, int op, double a, double b) {
    return compared(site, op, Operations.order(a, b));
  }

  private static boolean compared(int site, int op, int order) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        infectIf(Operations.holds(op ^ code(point), order), site, point);
      }
    }
    return Operations.holds(operation(site, op), order);
  }

  /** Takes a logical operator's left operand, and says whether to evaluate the right one. */
  public static boolean goesOn(int site, int op, boolean a) {
    if (isHeld(site, op)) {
      HELD.set(a);
    }
    if (Probe.recording) {
      boolean evaluated = Operations.needsRight(op, a);
      for (int point : Probe.hit(site)) {
        int other = code(point);
        if (evaluated != Operations.needsRight(other, a)
            && (Probe.codes[point] & RIGHT_MATTERS) != 0) {
          Probe.infect(site, point, MAYBE);
        }
        if (!evaluated) {
          boolean ifFalse = Operations.binary(other, a, false) != a;
          boolean ifTrue = Operations.binary(other, a, true) != a;
          if (ifFalse || ifTrue) {
            Probe.infect(site, point, ifFalse && ifTrue ? INFECTED : MAYBE);
          }
        }
      }
    }
    return Operations.needsRight(operation(site, op), a);
  }

  /** The left operand just given to {@link #goesOn}, whose answer often implies it. */
  public static boolean held(int site, int op, boolean wentOn) {
    return isHeld(site, op) ? HELD.get() : wentOn == (op == Operations.AND);
  }

  private static boolean isHeld(int site, int op) {
    return site == Switch.site || op != Operations.AND && op != Operations.OR;
  }

  public static int unary(int site, int a) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        int other = code(point);
        infectIf(
            other == Operations.FAIL_ON_ZERO ? a == 0 : a != Operations.unary(other, a),
            site,
            point);
      }
    }
    return Operations.unary(operation(site, 0), a);
  }

  public static long unary(int site, long a) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        int other = code(point);
        infectIf(
            other == Operations.FAIL_ON_ZERO ? a == 0 : a != Operations.unary(other, a),
            site,
            point);
      }
    }
    return Operations.unary(operation(site, 0), a);
  }

  public static float unary(int site, float a) {
    probeUnary(site, a);
    return Operations.unary(operation(site, 0), a);
  }

  public static double unary(int site, double a) {
    probeUnary(site, a);
    return Operations.unary(operation(site, 0), a);
  }

  private static void probeUnary(int site, double a) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        int other = code(point);
        infectIf(
            other == Operations.FAIL_ON_ZERO ? a == 0 : differ(a, Operations.unary(other, a)),
            site,
            point);
      }
    }
  }

  /** The only mutant of a boolean operand is its opposite. */
  public static boolean flip(int site, boolean a) {
    return a != on(site);
  }

  // Each `versus` returns the original value, having compared it with the mutant's.

  public static int versus(int site, int value, int other) {
    return (int) versus(site, (long) value, (long) other);
  }

  public static long versus(int site, long value, long other) {
    infectIf(Probe.recording && value != other, site, site);
    return value;
  }

  public static float versus(int site, float value, float other) {
    return (float) versus(site, (double) value, (double) other);
  }

  public static double versus(int site, double value, double other) {
    infectIf(Probe.recording && differ(value, other), site, site);
    return value;
  }

  public static boolean versus(int site, boolean value, boolean other) {
    infectIf(Probe.recording && value != other, site, site);
    return value;
  }

  public static <T> T versusObject(int site, T value, Object other) {
    if (Probe.recording && value != other) {
      // Only these classes have an equals that is known to run none of the project's code.
      boolean plain =
          value instanceof String
              || value instanceof Number && value.getClass().getClassLoader() == null;
      Probe.infect(site, site, plain && value.equals(other) ? MAYBE : INFECTED);
    }
    return value;
  }

  /** Whether to read another variable in place of this one. */
  public static boolean swaps(int site, Object value, Object other) {
    versusObject(site, value, other);
    return on(site);
  }

  // Each `same` makes a conditional fit to stand as a statement, with its type unchanged.

  public static boolean same(boolean value) {
    return value;
  }

  public static byte same(byte value) {
    return value;
  }

  public static short same(short value) {
    return value;
  }

  public static char same(char value) {
    return value;
  }

  public static int same(int value) {
    return value;
  }

  public static long same(long value) {
    return value;
  }

  public static float same(float value) {
    return value;
  }

  public static double same(double value) {
    return value;
  }

  /** Also keeps a conditional from unboxing its operands. */
  public static <T> T sameObject(T value) {
    return value;
  }
}
