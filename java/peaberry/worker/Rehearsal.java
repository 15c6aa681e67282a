package peaberry.worker;

import static peaberry.wire.Json.object;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import peaberry.runtime.Initialisers;
import peaberry.runtime.Loops;
import peaberry.runtime.Probe;
import peaberry.runtime.Switch;
import peaberry.state.Contents;
import peaberry.state.HashOrder;
import peaberry.state.Snapshot;
import peaberry.wire.Request;

/** Plays one script as things stand, and then with each of some mutants switched on. */
final class Rehearsal {
  /** A test that needs more iterations is not one to suggest. */
  private static final long MAX_ITERATIONS = 100_000;

  private final Snapshot snapshot;
  private final boolean fresh;
  private final Predicate<String> isProjectClass;
  private boolean detailed;
  private boolean ranAway;
  private HashOrder watched;

  boolean spoiled;

  Rehearsal(Snapshot snapshot, boolean fresh, Predicate<String> isProjectClass) {
    this.snapshot = snapshot;
    this.fresh = fresh;
    this.isProjectClass = isProjectClass;
  }

  Object play(Request request) {
    Player player = new Player(request);
    boolean probing = request.flag();
    detailed = request.flag();
    Probe.record(probing);
    List<Object> takes = new ArrayList<>(List.of(take(player)));
    Probe.record(false);
    List<Object> points = probing ? Probe.drain() : List.of();
    for (int left = request.integer(); left > 0; left--) {
      Switch.set(request.integer(), request.integer());
      takes.add(take(player));
      Switch.set(-1, -1);
    }
    return object("takes", takes, "points", points);
  }

  private Object take(Player player) {
    ranAway = false;
    Loops.limit(
        MAX_ITERATIONS,
        MAX_ITERATIONS,
        variables -> null,
        event -> ranAway |= event.equals("runaway"));
    List<Object> values = new ArrayList<>();
    List<Object> sights = new ArrayList<>();
    List<Boolean> unordered = new ArrayList<>();
    Player.Ending ending =
        player.play(
            values,
            next -> {
              if (next > 0) {
                unordered.add(dependsOnHashOrder(player, next - 1, unordered));
                sights.add(
                    Visible.of(
                        values.get(next - 1),
                        Player.pick(values, player.inputs.get(next - 1)),
                        detailed));
              }
              if (detailed && next < player.length()) {
                watched = new HashOrder(snapshot, Player.pick(values, player.inputs.get(next)));
              }
            });
    if (ending == Player.Ending.THREW) {
      unordered.add(dependsOnHashOrder(player, sights.size(), unordered));
      Throwable thrown = (Throwable) values.remove(sights.size());
      sights.add(Visible.ofThrown(thrown, detailed, isProjectClass));
    }
    Loops.limit(Long.MAX_VALUE, Long.MAX_VALUE, variables -> null, event -> {});
    long state = new Contents(snapshot, false).of(values.toArray()).hash;
    spoiled |= !fresh && (Initialisers.settle() && Switch.ran() || Switch.ranInInitialiser());
    boolean leavesState = !fresh && snapshot.changed();
    if (leavesState) {
      spoiled |= !snapshot.restore();
    }
    return Arrays.asList(
        ranAway,
        ending == Player.Ending.THREW,
        sights.size(),
        sights.hashCode(),
        state,
        leavesState,
        detailed ? sights : List.of(),
        detailed ? unordered : List.of());
  }

  private boolean dependsOnHashOrder(Player player, int register, List<Boolean> earlier) {
    return detailed
        && (watched.wasUsed() || Arrays.stream(player.inputs.get(register)).anyMatch(earlier::get));
  }
}
