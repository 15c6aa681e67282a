package peaberry.runtime;

import static peaberry.runtime.Probe.INFECTED;
import static peaberry.runtime.Probe.MAYBE;

/** What the hooks of {@link Woven$} do at a site that is being probed, or whose mutant is on. */
final class Busy {
  /** Set in a point's code when evaluating the right operand, or not, could itself be seen. */
  private static final int RIGHT_MATTERS = 0x100;

  private Busy() {}

  static boolean on(int site) {
    if (Probe.recording) {
      Probe.hit(site);
    }
    if (site != Switch.site) {
      return false;
    }
    Switch.fire();
    return true;
  }

  static boolean cuts(int site) {
    if (Probe.recording) {
      Probe.infect(site, site, MAYBE);
    }
    return on(site);
  }

  private static int operation(int site, int original) {
    return site == Switch.site ? Switch.fire() : original;
  }

  private static int code(int point) {
    return Probe.codes[point] & Switch.OPERATION;
  }

  static void infectIf(boolean differs, int site, int point) {
    if (differs) {
      Probe.infect(site, point, INFECTED);
    }
  }

  // Unlike ==, this tells the zeros apart and finds NaN equal to itself, as assertions do.
  static boolean differ(double a, double b) {
    return Double.compare(a, b) != 0;
  }

  static int binary(int site, int op, int a, int b) {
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

  static long binary(int site, int op, long a, long b) {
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

  static float binary(int site, int op, float a, float b) {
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

  static double binary(int site, int op, double a, double b) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        infectIf(
            differ(Operations.binary(op, a, b), Operations.binary(code(point), a, b)), site, point);
      }
    }
    return Operations.binary(operation(site, op), a, b);
  }

  static boolean binary(int site, int op, boolean a, boolean b) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        infectIf(Operations.binary(op, a, b) != Operations.binary(code(point), a, b), site, point);
      }
    }
    return Operations.binary(operation(site, op), a, b);
  }

  static boolean compared(int site, int op, int order) {
    if (Probe.recording) {
      for (int point : Probe.hit(site)) {
        infectIf(Operations.holds(op ^ code(point), order), site, point);
      }
    }
    return Operations.holds(operation(site, op), order);
  }

  static boolean goesOn(int site, int op, boolean a) {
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

  static int unary(int site, int a) {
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

  static long unary(int site, long a) {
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

  static float unary(int site, float a) {
    probeUnary(site, a);
    return Operations.unary(operation(site, 0), a);
  }

  static double unary(int site, double a) {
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
}
