package dev.penstock.internal.tls;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the files held at one moment. A file that did not exist is null. */
record Snapshot(
    @Nullable File roots, List<File> revoked, @Nullable File certificate, @Nullable File key) {

  /** A file's contents, in a buffer because buffers are equal by value. */
  record File(String option, Path path, ByteBuffer contents) {
    @SuppressWarnings("ByteBufferBackingArray") // it wraps a whole array
    byte[] bytes() {
      return contents.array();
    }

    IOException bad(String what) {
      return new IOException(this + " " + what);
    }

    @Override
    public String toString() {
      return "the " + option + " file " + path;
    }
  }

  static Snapshot of(TlsFiles files) throws IOException {
    List<File> revoked = new ArrayList<>();
    File single = read("sslcrl", files.revoked());
    if (single != null) {
      revoked.add(single);
    }
    for (Path path : list(files.revokedFolder())) {
      File listed = read("sslcrldir", path);
      if (listed != null) {
        revoked.add(listed);
      }
    }
    File certificate = read("sslcert", files.certificate());
    return new Snapshot(
        read("sslrootcert", files.roots()),
        revoked,
        certificate,
        certificate != null || isKeyStore(files.key()) ? read("sslkey", files.key()) : null);
  }

  /** Whether a key file is PKCS#12, which holds the certificate too. */
  static boolean isKeyStore(@Nullable Path key) {
    return key != null && key.toString().matches("(?is).*\\.(p12|pfx)");
  }

  /** OpenSSL names the lists in a folder HASH.r0, HASH.r1 and so on. */
  private static List<Path> list(@Nullable Path folder) throws IOException {
    if (folder == null || !Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.list(folder)) {
      return paths
          .filter(path -> path.toString().matches("(?s).*\\.(r\\d+|crl)"))
          .sorted()
          .toList();
    }
  }

  private static @Nullable File read(String option, @Nullable Path path) throws IOException {
    if (path == null || !Files.exists(path)) {
      return null;
    }
    try {
      return new File(option, path, ByteBuffer.wrap(Files.readAllBytes(path)));
    } catch (IOException e) {
      throw new IOException("the %s file %s cannot be read (%s)".formatted(option, path, e), e);
    }
  }
}
