package peaberry.runtime;

import static peaberry.runtime.Probe.INFECTED;
import static peaberry.runtime.Probe.MAYBE;

import jdk.internal.vm.annotation.Stable;

/**
 * The hooks that woven code calls. Each does the original operation, or the mutant's if that is on.
 * They are inlined, so all that is rare is in {@link Busy}. The dollar keeps the name clear of the
 * project's own.
 */
public final class Woven$ {
  // In a JVM that serves one mutant these are constants, and the JIT folds the other mutants away.
  private static final boolean IS_FIXED = Switch.isFixed;
  private static final int FIXED_SITE = Switch.site;
  private static final boolean FIXED_RECORDING = Probe.recording;

  /** The JIT takes an element that is true to stay so, and compiles that site's hook away. */
  @Stable private static final boolean[] DROPPED = Probe.dropped;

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

  private static boolean isOn(int site) {
    return site == (IS_FIXED ? FIXED_SITE : Switch.site);
  }

  /** Zero if the site is busy. It is a number, as the quick compiler is clumsy with booleans. */
  private static int idle(int site) {
    if (IS_FIXED) {
      return site == FIXED_SITE || FIXED_RECORDING && !DROPPED[site] ? 0 : 1;
    }
    return (site ^ Switch.site) & Probe.idleMask;
  }

  public static void reach(int site) {
    if (probing() && !DROPPED[site]) {
      Probe.hit(site);
    }
  }

  public static boolean probing() {
    return IS_FIXED ? FIXED_RECORDING : Probe.recording;
  }

  /** Whether the only mutant of this site is on. */
  public static boolean on(int site) {
    return idle(site) == 0 && Busy.on(site);
  }

  /** Like {@link #on}, where getting this far may already have made a difference. */
  public static boolean cuts(int site) {
    return idle(site) == 0 && Busy.cuts(site);
  }

  public static void bomb(int site) {
    if (on(site)) {
      throw Operations.fromCaller(new Error("Bomb"));
    }
  }

  /** Whether the mutant that is on keeps only one operand: the one that is named. */
  public static boolean keeps(int site, int operand) {
    reach(site);
    return isOn(site) && Switch.fire() == operand;
  }

  public static int binary(int site, int op, int a, int b) {
    return idle(site) == 0 ? Busy.binary(site, op, a, b) : Operations.binary(op, a, b);
  }

  public static long binary(int site, int op, long a, long b) {
    return idle(site) == 0 ? Busy.binary(site, op, a, b) : Operations.binary(op, a, b);
  }

  public static float binary(int site, int op, float a, float b) {
    return idle(site) == 0 ? Busy.binary(site, op, a, b) : (float) Operations.binary(op, a, b);
  }

  public static double binary(int site, int op, double a, double b) {
    return idle(site) == 0 ? Busy.binary(site, op, a, b) : Operations.binary(op, a, b);
  }

  public static boolean binary(int site, int op, boolean a, boolean b) {
    return idle(site) == 0 ? Busy.binary(site, op, a, b) : Operations.binary(op, a, b);
  }

  public static boolean compare(int site, int op, long a, long b) {
    return idle(site) == 0
        ? Busy.compared(site, op, Operations.order(a, b))
        : Operations.compare(op, a, b);
  }

  public static boolean compare(int site, int op, double a, double b) {
    int order = Operations.order(a, b);
    return idle(site) == 0 ? Busy.compared(site, op, order) : Operations.holds(op, order);
  }

  /** Takes a logical operator's left operand, and says whether to evaluate the right one. */
  public static boolean goesOn(int site, int op, boolean a) {
    if (isHeld(site, op)) {
      HELD.set(a);
    }
    return idle(site) == 0 ? Busy.goesOn(site, op, a) : Operations.needsRight(op, a);
  }

  /** The left operand just given to {@link #goesOn}, whose answer often implies it. */
  public static boolean held(int site, int op, boolean wentOn) {
    return isHeld(site, op) ? HELD.get() : wentOn == (op == Operations.AND);
  }

  private static boolean isHeld(int site, int op) {
    return isOn(site) || op != Operations.AND && op != Operations.OR;
  }

  public static int unary(int site, int a) {
    return idle(site) == 0 ? Busy.unary(site, a) : a;
  }

  public static long unary(int site, long a) {
    return idle(site) == 0 ? Busy.unary(site, a) : a;
  }

  public static float unary(int site, float a) {
    return idle(site) == 0 ? Busy.unary(site, a) : a;
  }

  public static double unary(int site, double a) {
    return idle(site) == 0 ? Busy.unary(site, a) : a;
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
    Busy.infectIf(probing() && value != other, site, site);
    return value;
  }

  public static float versus(int site, float value, float other) {
    return (float) versus(site, (double) value, (double) other);
  }

  public static double versus(int site, double value, double other) {
    Busy.infectIf(probing() && Busy.differ(value, other), site, site);
    return value;
  }

  public static boolean versus(int site, boolean value, boolean other) {
    Busy.infectIf(probing() && value != other, site, site);
    return value;
  }

  public static <T> T versusObject(int site, T value, Object other) {
    if (probing() && value != other) {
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
