package testloop.lab;

import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.nio.file.Files;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import testloop.runtime.Probes;

/** The project's own classes, with static state of their own. Libraries and resources come from the JVM's class path. */
final class World extends ClassLoader {
  /** A class, rewritten. */
  private static final class Found {
    byte[] bytes;
    boolean hasInitialiser;
    ProtectionDomain domain;
  }

  private static final Map<String, Optional<Found>> PLAIN = new ConcurrentHashMap<>();
  private static final Map<File, ProtectionDomain> DOMAINS = new ConcurrentHashMap<>();

  /** The folder of classes that stand in for the build's, and null for tracing. */
  final String overlay;
  final Statics statics = new Statics();
  /** Whether an initialiser has failed, or has run a candidate's code. */
  boolean isSpoiled;

  private final List<File> folders;
  private final Map<String, Optional<Found>> found;
  private final Set<Integer> loadedThrough = ConcurrentHashMap.newKeySet();

  /** It takes over what `before` has rewritten, where that is the same. */
  World(List<File> folders, String overlay, World before) {
    super(ClassLoader.getSystemClassLoader());
    this.folders = folders;
    this.overlay = overlay;
    found = before != null && overlay != null && overlay.equals(before.overlay) ? before.found : new HashMap<>();
  }

  void noteLoadingThrough(int host) {
    loadedThrough.add(host);
  }

  /** Whether a static initialiser has called that method. */
  boolean hasLoadedThrough(int host) {
    return loadedThrough.contains(host);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) return loaded;
    Found own = name.startsWith("java.") ? null : found.computeIfAbsent(name, this::find).orElse(null);
    if (own == null) return getParent().loadClass(name);
    loaded = defineClass(name, own.bytes, 0, own.bytes.length, own.domain);
    if (!own.hasInitialiser) statics.rememberAsBlank(loaded);
    return loaded;
  }

  private Optional<Found> find(String name) {
    String path = name.replace('.', '/') + ".class";
    Optional<File> home = folders.stream().filter(folder -> new File(folder, path).isFile()).findFirst();
    if (overlay != null && new File(overlay, path).isFile()) return read(new File(overlay), path, home.orElse(folders.get(0)));
    if (home.isEmpty()) return Optional.empty();
    return overlay == null ? read(home.get(), path, home.get()) : PLAIN.computeIfAbsent(name, any -> read(home.get(), path, home.get()));
  }

  private Optional<Found> read(File folder, String path, File home) {
    Found one = new Found();
    one.domain = DOMAINS.computeIfAbsent(home, World::domainOf);
    try {
      one.bytes = Files.readAllBytes(new File(folder, path).toPath());
      Probes probes = new Probes(one.bytes);
      String inPackage = folder + "/" + path.substring(0, path.lastIndexOf('/') + 1);
      if (overlay == null) probes.traceLines(source -> Meter.numberOf(inPackage + source));
      one.bytes = probes.rewritten();
      one.hasInitialiser = probes.hasInitialiser;
    } catch (IOException | ArithmeticException tooLarge) {
      // It runs as it is, and its state is not looked at.
      one.hasInitialiser = true;
    }
    return one.bytes == null ? Optional.empty() : Optional.of(one);
  }

  /** Tests find their files by where their classes come from. */
  private static ProtectionDomain domainOf(File folder) {
    try {
      return new ProtectionDomain(new CodeSource(folder.toURI().toURL(), (Certificate[]) null), null);
    } catch (MalformedURLException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
