package peaberry.runtime;

import java.util.ArrayList;
import java.util.List;

/** Records which of the project's methods run, since a cached verdict depends on them. */
public final class Footprint {
  private static final byte ENTERED = 1;
  private static final byte INITIALISING = 2;

  private static byte[] marks;
  private static int[] marked;
  private static int count;

  private Footprint() {}

  public static void define(int members) {
    marks = new byte[members];
    marked = new int[members];
  }

  /** Called at the start of each method. */
  public static void enter(int member) {
    if (marks[member] == 0 || Initialisers.depth > 0) {
      mark(member);
    }
  }

  private static synchronized void mark(int member) {
    if (marks[member] == 0) {
      marked[count++] = member;
      marks[member] = ENTERED;
    }
    if (Initialisers.depth > 0) {
      marks[member] = INITIALISING;
    }
  }

  /** Takes those entered since the last call: outside static initialisers only, and within them. */
  public static synchronized List<List<Integer>> drain() {
    List<List<Integer>> members = List.of(new ArrayList<>(), new ArrayList<>());
    while (count > 0) {
      int member = marked[--count];
      members.get(marks[member] - ENTERED).add(member);
      marks[member] = 0;
    }
    return members;
  }
}
