package peaberry.maven;

import static peaberry.wire.Json.object;

import java.io.File;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluator;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;
import peaberry.wire.Channel;
import peaberry.wire.Request;

/**
 * A core extension. When the build has succeeded it hands over the resolved model, and then fetches
 * the jars that Peaberry asks for through the build's own repositories.
 */
public final class Handover extends AbstractMavenLifecycleParticipant {
  private static final List<String> PLUGINS =
      Arrays.asList("maven-compiler-plugin", "maven-surefire-plugin", "maven-failsafe-plugin");

  // Maven sets these; see components.xml.
  private LifecycleExecutor lifecycle;
  private RepositorySystem repositories;
  private ToolchainManager toolchains;

  @Override
  public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
    if (session.getResult().hasExceptions()) {
      return;
    }
    try {
      Channel channel = new Channel();
      List<Object> modules = new ArrayList<>();
      for (MavenProject project : session.getProjects()) {
        session.setCurrentProject(project);
        modules.add(describe(session, project));
      }
      channel.send(modules);
      for (Request request; (request = channel.receive()) != null; ) {
        channel.send(
            resolve(session, session.getProjects().get(request.integer()), request.list()));
      }
    } catch (Exception e) {
      throw new MavenExecutionException("Peaberry could not read the build: " + e, e);
    }
  }

  private Object describe(MavenSession session, MavenProject project) throws Exception {
    List<Object> executions = new ArrayList<>();
    List<String> plugins = new ArrayList<>();
    String phase = session.getUserProperties().getProperty("peaberry.phase");
    if (!project.getPackaging().equals("pom")) {
      for (MojoExecution execution :
          lifecycle.calculateExecutionPlan(session, phase).getMojoExecutions()) {
        plugins.add(execution.getArtifactId() + ":" + execution.getGoal());
        if (PLUGINS.contains(execution.getArtifactId())) {
          executions.add(describe(session, execution));
        }
      }
    }
    // The last plug-in that ran may have narrowed the view to its own scope.
    project.setArtifactFilter(artifact -> true);
    List<Object> dependencies = new ArrayList<>();
    for (Artifact artifact : project.getArtifacts()) {
      if (artifact.getArtifactHandler().isAddedToClasspath() && artifact.getFile() != null) {
        dependencies.add(
            object(
                "name", artifact.getGroupId() + ":" + artifact.getArtifactId(),
                "scope", artifact.getScope(),
                "file", artifact.getFile()));
      }
    }
    Map<String, String> managed = new HashMap<>();
    project
        .getManagedVersionMap()
        .values()
        .forEach(artifact ->
            managed.put(
                artifact.getGroupId() + ":" + artifact.getArtifactId(), artifact.getVersion()));

    return object(
        "name",
        project.getArtifactId(),
        "directory",
        project.getBasedir(),
        "build_directory",
        project.getBuild().getDirectory(),
        "java",
        java(session, null),
        "default_encoding",
        Charset.defaultCharset().name(),
        "plugins",
        plugins,
        "inputs",
        inputs(session, project),
        "main_roots",
        project.getCompileSourceRoots(),
        "test_roots",
        project.getTestCompileSourceRoots(),
        "main_classes",
        project.getBuild().getOutputDirectory(),
        "test_classes",
        project.getBuild().getTestOutputDirectory(),
        "local_repository",
        session.getLocalRepository().getBasedir(),
        "properties",
        strings(project.getProperties()),
        "user_properties",
        strings(session.getUserProperties()),
        "managed_versions",
        managed,
        "dependencies",
        dependencies,
        "executions",
        executions,
        "pit",
        PitSettings.of(session, project));
  }

  private Object describe(MavenSession session, MojoExecution execution)
      throws ExpressionEvaluationException {
    ExpressionEvaluator evaluator = new PluginParameterExpressionEvaluator(session, execution);
    List<String> added = new ArrayList<>();
    execution
        .getPlugin()
        .getDependencies()
        .forEach(
            it -> added.add(it.getGroupId() + ":" + it.getArtifactId() + ":" + it.getVersion()));
    return object(
        "id",
        execution.getExecutionId(),
        "goal",
        execution.getGoal(),
        "version",
        execution.getVersion(),
        "java",
        java(session, execution.getConfiguration().getChild("jdkToolchain")),
        "dependencies",
        added,
        "configuration",
        evaluate(execution.getConfiguration(), evaluator));
  }

  private static List<Object> inputs(MavenSession session, MavenProject project) {
    List<Object> files = new ArrayList<>(project.getFilters());
    project.getResources().forEach(it -> files.add(it.getDirectory()));
    project.getTestResources().forEach(it -> files.add(it.getDirectory()));
    for (MavenProject pom = project; pom != null; pom = pom.getParent()) {
      files.add(
          pom.getFile() != null
              ? pom.getFile()
              : new File(
                  session.getLocalRepository().getBasedir(),
                  session.getLocalRepository().pathOf(pom.getArtifact())));
    }
    files.add(session.getRequest().getUserSettingsFile());
    files.add(session.getRequest().getGlobalSettingsFile());
    files.add(session.getRequest().getUserToolchainsFile());
    files.removeIf(it -> it == null);
    return files;
  }

  /** That of the toolchain that a plug-in asks for, or else of the build's, or else Maven's own. */
  private Object java(MavenSession session, Xpp3Dom wanted) {
    List<Toolchain> found = new ArrayList<>();
    if (wanted != null && wanted.getChildCount() > 0) {
      Map<String, String> requirements = new HashMap<>();
      Arrays.stream(wanted.getChildren())
          .forEach(it -> requirements.put(it.getName(), it.getValue()));
      found.addAll(toolchains.getToolchains(session, "jdk", requirements));
    }
    found.add(toolchains.getToolchainFromBuildContext("jdk", session));
    String java = found.get(0) == null ? null : found.get(0).findTool("java");
    return java != null ? java : new File(System.getProperty("java.home"), "bin/java");
  }

  static Map<String, String> strings(Map<?, ?> properties) {
    Map<String, String> strings = new HashMap<>();
    properties.forEach((key, value) -> strings.put(String.valueOf(key), String.valueOf(value)));
    return strings;
  }

  /** A plug-in's configuration with its expressions and defaults filled in, as Maven would. */
  private static Object evaluate(Xpp3Dom element, ExpressionEvaluator evaluator)
      throws ExpressionEvaluationException {
    List<Object> children = new ArrayList<>();
    for (Xpp3Dom child : element.getChildren()) {
      children.add(evaluate(child, evaluator));
    }
    Object value = element.getValue() == null ? null : evaluator.evaluate(element.getValue());
    if (value == null && children.isEmpty() && element.getAttribute("default-value") != null) {
      value = evaluator.evaluate(element.getAttribute("default-value"));
    }
    boolean plain = value instanceof String || value instanceof File || value instanceof Boolean;
    return object(
        "name", element.getName(), "value", plain ? value.toString() : null, "children", children);
  }

  @SuppressWarnings("deprecation") // Maven 3.8 and 3.9 have no `getPath`.
  private Object resolve(MavenSession session, MavenProject project, List<String> coordinates) {
    CollectRequest wanted = new CollectRequest();
    wanted.setRepositories(RepositoryUtils.toRepos(project.getRemoteArtifactRepositories()));
    coordinates.forEach(
        name -> wanted.addDependency(new Dependency(new DefaultArtifact(name), "runtime")));
    try {
      List<Object> files = new ArrayList<>();
      for (ArtifactResult result :
          repositories
              .resolveDependencies(
                  session.getRepositorySession(), new DependencyRequest(wanted, null))
              .getArtifactResults()) {
        files.add(result.getArtifact().getFile());
      }
      return object("Ok", files);
    } catch (DependencyResolutionException e) {
      return object("Err", e.getMessage());
    }
  }
}
