package peaberry.maven;

import static peaberry.wire.Json.object;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.BuildBase;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginContainer;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Profile;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** What a module tells pitest-maven, found in the model so that the plug-in is never fetched. */
final class PitSettings {
  /** The parameters that PIT also takes from properties of the same name. */
  private static final List<String> AS_PROPERTIES =
      Arrays.asList(
          "avoidCallsTo",
          "coverageThreshold",
          "excludedClasses",
          "excludedMethods",
          "excludedTestClasses",
          "jvmArgs",
          "maxSurviving",
          "mutationThreshold",
          "mutators",
          "skipPitest",
          "targetClasses",
          "targetTests",
          "testStrengthThreshold");

  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]+)}");

  /** Ends the expansion of properties that refer to each other. */
  private static final int DEEPEST = 10;

  private final Map<String, List<String>> settings = new HashMap<>();
  private final Map<String, String> properties = new HashMap<>();

  private PitSettings() {}

  /** Null if the module does not use PIT. */
  static Object of(MavenSession session, MavenProject project) {
    PitSettings pit = new PitSettings();
    pit.properties.putAll(Handover.strings(project.getProperties()));
    pit.properties.put("project.groupId", project.getGroupId());
    pit.properties.put("project.artifactId", project.getArtifactId());
    pit.read(project.getBuild());
    boolean isConfigured = !pit.settings.isEmpty();
    boolean isActive = find(project.getBuild()) != null;

    // PIT often lives in a profile that only its own job turns on.
    Map<String, List<Profile>> profiles = inactiveProfiles(project);
    String chosen =
        isActive && isConfigured ? null : profiles.keySet().stream().findFirst().orElse(null);
    if (chosen != null) {
      List<Profile> layers = profiles.remove(chosen);
      layers.forEach(it -> pit.properties.putAll(Handover.strings(it.getProperties())));
      layers.forEach(it -> pit.read(it.getBuild()));
    } else if (!isActive && !isConfigured) {
      return null;
    }
    pit.properties.putAll(Handover.strings(session.getUserProperties()));
    // That is Surefire's, which applies anyway.
    pit.properties.remove("argLine");
    for (String name : AS_PROPERTIES) {
      if (pit.properties.containsKey(name)) {
        pit.settings.putIfAbsent(name, items(pit.properties.get(name)));
      }
    }
    pit.settings.values().forEach(values -> values.replaceAll(it -> pit.expand(it, 0)));
    return object(
        "settings",
        pit.settings,
        "profile",
        chosen,
        "other_profiles",
        new ArrayList<>(profiles.keySet()),
        "outside",
        outside(session));
  }

  /** Those that mention PIT, by id, each as the parents and then the module declare it. */
  private static Map<String, List<Profile>> inactiveProfiles(MavenProject project) {
    Map<String, List<Profile>> found = new LinkedHashMap<>();
    for (MavenProject pom = project; pom != null; pom = pom.getParent()) {
      for (Profile profile : pom.getOriginalModel().getProfiles()) {
        BuildBase build = profile.getBuild();
        boolean isActive =
            pom.getActiveProfiles().stream().anyMatch(it -> it.getId().equals(profile.getId()));
        if (!isActive
            && build != null
            && (find(build) != null || find(build.getPluginManagement()) != null)) {
          found.computeIfAbsent(profile.getId(), id -> new ArrayList<>()).add(0, profile);
        }
      }
    }
    return found;
  }

  private static Plugin find(PluginContainer container) {
    return container == null
        ? null
        : container.getPlugins().stream()
            .filter(it -> "pitest-maven".equals(it.getArtifactId()))
            .findFirst()
            .orElse(null);
  }

  /** What is read later wins, as in Maven. */
  private void read(BuildBase build) {
    for (Plugin plugin : Arrays.asList(find(build.getPluginManagement()), find(build))) {
      if (plugin != null) {
        read((Xpp3Dom) plugin.getConfiguration());
        for (PluginExecution execution : plugin.getExecutions()) {
          if (execution.getGoals().stream().noneMatch(it -> it.startsWith("report"))) {
            read((Xpp3Dom) execution.getConfiguration());
          }
        }
      }
    }
  }

  private void read(Xpp3Dom configuration) {
    if (configuration == null) {
      return;
    }
    for (Xpp3Dom setting : configuration.getChildren()) {
      List<String> values = new ArrayList<>();
      if ("append".equals(setting.getAttribute(Xpp3Dom.CHILDREN_COMBINATION_MODE_ATTRIBUTE))) {
        values.addAll(settings.getOrDefault(setting.getName(), values));
      }
      String text = setting.getValue();
      if (text != null) {
        values.addAll(setting.getName().equals("argLine") ? Arrays.asList(text) : items(text));
      }
      for (Xpp3Dom child : setting.getChildren()) {
        if (child.getValue() != null) {
          values.add(child.getValue());
        }
      }
      settings.put(setting.getName(), values);
    }
  }

  private static List<String> items(String text) {
    return Arrays.asList(text.split(","));
  }

  /** Maven fills in nothing for a profile that is off. What is unknown here stays as it is. */
  private String expand(String text, int depth) {
    StringBuffer expanded = new StringBuffer();
    Matcher found = PLACEHOLDER.matcher(text);
    while (found.find()) {
      String value = depth < DEEPEST ? properties.get(found.group(1)) : null;
      found.appendReplacement(
          expanded,
          Matcher.quoteReplacement(value == null ? found.group() : expand(value, depth + 1)));
    }
    return found.appendTail(expanded).toString();
  }

  /** The properties that come from the user and not from the project. */
  private static Map<String, String> outside(MavenSession session) {
    Properties all = new Properties();
    all.putAll(session.getSystemProperties());
    session.getRequest().getProfiles().forEach(it -> all.putAll(it.getProperties()));
    all.putAll(session.getUserProperties());
    return Handover.strings(all);
  }
}
