package testloop.runtime;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads the project and its libraries with guards and fuel. Each new one, on the same paths, has fresh static state. */
public final class Loader extends URLClassLoader {
  private static final Map<String, byte[]> rewritten = new ConcurrentHashMap<>();
  private static final Map<String, String> bases = new ConcurrentHashMap<>();

  /** How many classes have been loaded. */
  public static volatile int defined;

  private final boolean isApplication;

  public Loader(List<String> paths, boolean isApplication) {
    super(paths.stream().map(Loader::urlOf).toArray(URL[]::new), Loader.class.getClassLoader());
    this.isApplication = isApplication;
    Run.isSpoiled = false;
  }

  private static URL urlOf(String path) {
    try {
      return new File(path).toURI().toURL();
    } catch (MalformedURLException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] bytes = rewritten.get(name);
    if (bytes == null) {
      try {
        byte[] original = read(name.replace('.', '/'));
        if (original == null) throw new ClassNotFoundException(name);
        bytes = new Rewriter(name, original, this::platformBase, isApplication).rewritten();
      } catch (IOException | RuntimeException failure) {
        throw Run.abort("effect", "uses " + name + ", which cannot be guarded: " + failure.getMessage());
      }
      rewritten.put(name, bytes);
    }
    defined++;
    return defineClass(name, bytes, 0, bytes.length);
  }

  private byte[] read(String name) throws IOException {
    URL found = findResource(name + ".class");
    if (found == null) return null;
    try (InputStream in = found.openStream()) {
      return in.readAllBytes();
    }
  }

  private String platformBase(String name) {
    if (name.startsWith("java/")) return name;
    String base = bases.get(name);
    if (base != null) return base;
    try {
      byte[] bytes = read(name);
      base = bytes == null ? name : platformBase(new ConstantPool(bytes).superclass());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    bases.put(name, base);
    return base;
  }
}
