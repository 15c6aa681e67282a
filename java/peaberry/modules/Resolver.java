package peaberry.modules;

import java.io.IOException;
import java.lang.module.FindException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import peaberry.wire.Channel;
import peaberry.wire.Request;

/**
 * Picks the entries of a class path that belong on the module path: a root module, what it
 * requires, and the providers of the services that those use.
 */
public final class Resolver {
  private final Map<String, ModuleDescriptor> descriptors = new LinkedHashMap<>();
  private final Map<String, String> entries = new HashMap<>();
  private final Map<String, String> picked = new LinkedHashMap<>();

  private Resolver() {}

  public static void main(String[] arguments) throws IOException {
    Channel channel = new Channel();
    Request request = channel.receive();
    Resolver resolver = new Resolver();
    resolver.read(request.text());
    String root = resolver.descriptors.keySet().iterator().next();
    request.list().forEach(resolver::read);
    resolver.pick(root, true);
    // JUnit's modules open their insides only to each other, so they go together or not at all.
    if (resolver.picked.containsKey("org.junit.platform.commons")) {
      for (String name : resolver.descriptors.keySet()) {
        if (name.startsWith("org.junit.")) {
          resolver.pick(name, false);
        }
      }
    }
    List<Object> modules = new ArrayList<>();
    resolver.picked.forEach((name, entry) -> modules.add(List.of(name, entry)));
    channel.send(modules);
  }

  private void read(String entry) {
    try {
      Path path = Path.of(entry);
      if (entry.endsWith(".jar") || path.resolve("module-info.class").toFile().isFile()) {
        for (ModuleReference found : ModuleFinder.of(path).findAll()) {
          descriptors.putIfAbsent(found.descriptor().name(), found.descriptor());
          entries.putIfAbsent(found.descriptor().name(), entry);
        }
      }
    } catch (FindException cannotBeAModule) {
      // It stays on the class path.
    }
  }

  private void pick(String name, boolean isRoot) {
    ModuleDescriptor module = descriptors.get(name);
    if (module == null || picked.putIfAbsent(name, entries.get(name)) != null) {
      return;
    }
    for (ModuleDescriptor.Requires needed : module.requires()) {
      if (isRoot
          || !needed.modifiers().contains(ModuleDescriptor.Requires.Modifier.STATIC)
          || needed.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE)) {
        pick(needed.name(), false);
      }
    }
    for (ModuleDescriptor other : descriptors.values()) {
      if (other.provides().stream().anyMatch(it -> module.uses().contains(it.service()))) {
        pick(other.name(), false);
      }
    }
  }
}
