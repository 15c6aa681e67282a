package peaberry.suite;

import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** A test method, or with any other source a container, that no engine of JUnit's described. */
public final class Described extends AbstractTestDescriptor {
  private final Set<TestTag> tags;

  public Described(UniqueId id, TestSource source, Collection<String> tags) {
    super(id, id.toString(), source);
    this.tags =
        tags.stream().filter(TestTag::isValid).map(TestTag::create).collect(Collectors.toSet());
  }

  @Override
  public Set<TestTag> getTags() {
    return tags;
  }

  @Override
  public Type getType() {
    return getSource().orElse(null) instanceof MethodSource ? Type.TEST : Type.CONTAINER;
  }
}
