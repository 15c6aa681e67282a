package peaberry.state;

/** Makes the threads of the trials, one after another. */
public final class Threads {
  private static final long ID = Memory.UNSAFE.objectFieldOffset(Thread.class, "tid");

  private long id;

  /**
   * A new thread has no thread-locals and no interrupt left from the trial before. It takes that
   * one's id, by which libraries choose buffers, so that like trials leave like state.
   */
  public Thread next(Runnable work) {
    Thread thread = new Thread(work, "main");
    id = id == 0 ? Memory.UNSAFE.getLong(thread, ID) : id;
    Memory.UNSAFE.putLong(thread, ID, id);
    return thread;
  }
}
