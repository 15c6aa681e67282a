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

  /** Mockito 1 remembers mocked classes by name, so it has to be new along with them. */
  private static final URL[] OLD_MOCKITO = oldMockito();

  private final Predicate<String> isProjectClass;

  ProjectLoader(List<String> folders, Predicate<String> isProjectClass)
      throws MalformedURLException {
    super(new URL[0], getSystemClassLoader());
    this.isProjectClass = isProjectClass;
    for (String folder : folders) {
      addURL(new File(folder).toURI().toURL());
    }
    for (URL jar : OLD_MOCKITO) {
      addURL(jar);
    }
  }

  private static URL[] oldMockito() {
    try {
      Class<?> mark =
          Class.forName("org.mockito.cglib.proxy.Enhancer", false, getSystemClassLoader());
      return new URL[] {mark.getProtectionDomain().getCodeSource().getLocation()};
    } catch (ClassNotFoundException | LinkageError absent) {
      return new URL[0];
    }
  }

  private boolean isOldMockitos(String name) {
    return OLD_MOCKITO.length > 0
        && name.startsWith("org.mockito.")
        && findResource(name.replace('.', '/') + ".class") != null;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!isProjectClass.test(name) && !isOldMockitos(name)) {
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
