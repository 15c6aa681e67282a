package peaberry.state;

/** Gives back the memory that one trial took, which a JVM would otherwise keep for good. */
public final class Heap {
  private final Runtime runtime = Runtime.getRuntime();
  private long settled = runtime.totalMemory();

  public void trim() {
    if (runtime.totalMemory() > settled + settled / 2) {
      runtime.gc();
      settled = runtime.totalMemory();
    }
  }
}
