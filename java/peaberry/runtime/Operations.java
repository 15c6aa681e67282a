package peaberry.runtime;

import java.util.Arrays;

/** Java's operators, chosen by a character. The characters match `weave::codes`. */
final class Operations {
  static final char LEFT = 'a';
  static final char RIGHT = 'b';
  static final char AND = 'A';
  static final char OR = 'O';
  static final char FAIL_ON_ZERO = 'z';

  private Operations() {}

  static int binary(int op, int a, int b) {
    switch (op) {
      case '+':
        return a + b;
      case '-':
        return a - b;
      case '*':
        return a * b;
      case 'L':
        return a << b;
      case 'R':
        return a >> b;
      case 'U':
        return a >>> b;
      default:
        return (int) binary(op, (long) a, (long) b);
    }
  }

  static long binary(int op, long a, long b) {
    switch (op) {
      case '+':
        return a + b;
      case '-':
        return a - b;
      case '*':
        return a * b;
      case '/':
        return a / divisor(b);
      case '%':
        return a % divisor(b);
      case '&':
        return a & b;
      case '|':
        return a | b;
      case '^':
        return a ^ b;
      case 'L':
        return a << b;
      case 'R':
        return a >> b;
      case 'U':
        return a >>> b;
      default:
        return op == LEFT ? a : b;
    }
  }

  /** Serves floats too: a double has enough digits that rounding twice changes no result. */
  static double binary(int op, double a, double b) {
    switch (op) {
      case '+':
        return a + b;
      case '-':
        return a - b;
      case '*':
        return a * b;
      case '/':
        return a / b;
      case '%':
        return a % b;
      default:
        return op == LEFT ? a : b;
    }
  }

  static boolean binary(int op, boolean a, boolean b) {
    switch (op) {
      case AND:
      case '&':
        return a & b;
      case OR:
      case '|':
        return a | b;
      case '=':
        return a == b;
      case '^':
      case '!':
        return a != b;
      default:
        return op == LEFT ? a : b;
    }
  }

  static boolean needsRight(int op, boolean left) {
    return op == AND ? left : op == OR ? !left : op != LEFT;
  }

  static boolean divides(int op) {
    return op == '/' || op == '%';
  }

  /** A comparison's code is the set of orders for which it holds. */
  static boolean holds(int comparison, int order) {
    return (comparison & order) != 0;
  }

  /** The same as {@link #holds}, in a form that is one instruction where the code is a constant. */
  static boolean compare(int comparison, long a, long b) {
    switch (comparison & 7) {
      case 1:
        return a < b;
      case 2:
        return a == b;
      case 3:
        return a <= b;
      case 4:
        return a > b;
      case 5:
        return a != b;
      default:
        return a >= b;
    }
  }

  static int order(long a, long b) {
    return a < b ? 1 : a == b ? 2 : 4;
  }

  static int order(double a, double b) {
    return a < b ? 1 : a == b ? 2 : a > b ? 4 : 8;
  }

  static int unary(int op, int a) {
    return op == FAIL_ON_ZERO && a == 0 ? fail("integer overflow") : (int) unary(op, (long) a);
  }

  static long unary(int op, long a) {
    switch (op) {
      case '-':
        return -a;
      case '~':
        return ~a;
      case 'p':
        return Math.abs(a);
      case 'n':
        return -Math.abs(a);
      case FAIL_ON_ZERO:
        return a == 0 ? fail("long overflow") : a;
      default:
        return a;
    }
  }

  static float unary(int op, float a) {
    return op == FAIL_ON_ZERO && a == 0 ? fail("integer overflow") : (float) unary(op, (double) a);
  }

  static double unary(int op, double a) {
    switch (op) {
      case '-':
        return -a;
      case 'p':
        return Math.abs(a);
      case 'n':
        return -Math.abs(a);
      case FAIL_ON_ZERO:
        return a == 0 ? fail("long overflow") : a;
      default:
        return a;
    }
  }

  private static long divisor(long b) {
    return b == 0 ? fail("/ by zero") : b;
  }

  private static int fail(String message) {
    throw fromCaller(new ArithmeticException(message));
  }

  /** Makes a throwable start in the woven code, as it would in the edited program. */
  static <T extends Throwable> T fromCaller(T thrown) {
    StackTraceElement[] frames = thrown.getStackTrace();
    int ours = 0;
    while (ours < frames.length && frames[ours].getClassName().startsWith("peaberry.runtime.")) {
      ours++;
    }
    thrown.setStackTrace(Arrays.copyOfRange(frames, ours, frames.length));
    return thrown;
  }
}
