package peaberry.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * Records what the unmutated program reaches and infects. A point is a mutant or a plain marker; a
 * site is a run of points that share a hook, and is named by its first point.
 */
public final class Probe {
  static final byte MAYBE = 1;
  static final byte INFECTED = 2;
  private static final int[] NONE = {};

  /** No test nests this many calls unless it means to fill the stack. */
  private static final int DEEP = 1000;

  /** One test probes a site no more often, since that takes far longer than the test itself. */
  private static final int ENOUGH_HITS = 4_000_000;

  private static boolean recursedDeeply;
  private static Thread testThread;
  static boolean recording;
  // All ones, or zero while recording.
  static int idleMask = -1;
  static char[] codes;
  static char[] widths;
  static long[] hits;
  // Per site, whether the current test has shown all that it is going to.
  private static boolean[] spent;
  // Those that a survey probes no more, in any test.
  static boolean[] dropped;
  private static boolean isSurvey;
  private static byte[] infection;
  // Per site: how deep in initialisers that are still running it was reached, and in whose.
  private static int[] openDepth;
  private static String[] initialiser;
  private static boolean[] listed;
  // Per site, the points that the current test may still infect.
  private static int[][] open;
  private static final List<Integer> REACHED = new ArrayList<>();

  private Probe() {}

  public static void define(String pointCodes, String siteWidths) {
    codes = pointCodes.toCharArray();
    widths = siteWidths.toCharArray();
    hits = new long[codes.length];
    spent = new boolean[codes.length];
    dropped = new boolean[codes.length];
    infection = new byte[codes.length];
    openDepth = new int[codes.length];
    initialiser = new String[codes.length];
    listed = new boolean[codes.length];
    open = new int[codes.length][];
  }

  public static void record(boolean on) {
    recording = on;
    idleMask = on ? 0 : -1;
  }

  /** From now on a site that one test has spent counts as reached by all that follow. */
  public static void survey() {
    isSurvey = true;
  }

  /** Counts a hit, and returns the site's points that have yet to show an infection. */
  static int[] hit(int site) {
    if (spent[site]) {
      return NONE;
    }
    if (!listed[site]) {
      list(site);
    }
    if (Initialisers.depth > 0) {
      openDepth[site] = Math.max(openDepth[site], Initialisers.depth);
    } else if (Thread.currentThread() != testThread) {
      countForAnotherThread(site);
    } else {
      count(site);
    }
    int[] points = open[site];
    return points == null ? NONE : points;
  }

  /** A count that a race has lost would look like code that runs only once. */
  private static synchronized void countForAnotherThread(int site) {
    count(site);
  }

  private static void count(int site) {
    if (++hits[site] == DEEP && !recursedDeeply) {
      recursedDeeply = new Throwable().getStackTrace().length >= DEEP;
    } else if (hits[site] >= ENOUGH_HITS) {
      spend(site);
    }
  }

  /** Whatever has shown no infection yet may still do so. */
  private static void spend(int site) {
    for (int point = site; point < site + widths[site]; point++) {
      infect(site, point, MAYBE);
    }
    spent[site] = true;
    dropped[site] |= isSurvey;
  }

  /** The initialiser at this depth has ended. Sites reached in several name no class. */
  static synchronized void attribute(int depth, String className) {
    for (int site : REACHED) {
      if (openDepth[site] >= depth) {
        initialiser[site] = initialiser[site] == null && openDepth[site] == depth ? className : "";
        openDepth[site] = 0;
      }
    }
  }

  private static synchronized void list(int site) {
    if (!listed[site]) {
      REACHED.add(site);
      reopen(site);
      listed[site] = true;
    }
  }

  static void infect(int site, int point, byte level) {
    if (infection[point] < level) {
      raise(site, point, level);
    }
  }

  private static synchronized void raise(int site, int point, byte level) {
    list(site);
    infection[point] = (byte) Math.max(infection[point], level);
    reopen(site);
  }

  private static void reopen(int site) {
    int[] points = new int[widths[site]];
    int count = 0;
    for (int point = site; point < site + points.length; point++) {
      if (infection[point] != INFECTED) {
        points[count++] = point;
      }
    }
    open[site] = java.util.Arrays.copyOf(points, count);
  }

  /** Whether the stack has been very deep since the last drain. */
  public static boolean recursedDeeply() {
    return recursedDeeply;
  }

  /** Takes, for each point reached since the last call: point, hits, infection, initialiser. */
  public static synchronized List<Object> drain() {
    testThread = Thread.currentThread();
    attribute(1, "");
    List<Object> points = new ArrayList<>();
    for (int site : REACHED) {
      for (int point = site; point < site + widths[site]; point++) {
        points.add(new Object[] {point, hits[site], infection[point], initialiser[site]});
        infection[point] = 0;
      }
      hits[site] = 0;
      initialiser[site] = null;
      listed[site] = false;
      spent[site] = false;
    }
    REACHED.clear();
    for (int site = 0; isSurvey && site < dropped.length; site++) {
      if (dropped[site]) {
        spend(site);
      }
    }
    recursedDeeply = false;
    return points;
  }
}
