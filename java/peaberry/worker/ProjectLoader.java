package peaberry.worker;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.function.Predicate;

/** Loads the project's classes anew, and leaves libraries to the JVM's own loader. */
final class ProjectLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final Predicate<String> isProjectClass;

  ProjectLoader(List<String> folders, Predicate<String> isProjectClass)
      throws MalformedURLException {
    super(new URL[0], getSystemClassLoader());
    this.isProjectClass = isProjectClass;
    for (String folder : folders) {
      addURL(new File(folder).toURI().toURL());
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!isProjectClass.test(name)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }

  /** The parent sees the same folders, so asking both would list each resource twice. */
  @Override
  public java.util.Enumeration<URL> findResources(String name) {
    return java.util.Collections.emptyEnumeration();
  }
}
