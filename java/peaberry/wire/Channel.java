package peaberry.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** The pipes to Peaberry. They are not the standard streams, which users' code can write to. */
public final class Channel {
  private final DataInputStream requests;
  private final OutputStream replies;

  public Channel() throws IOException {
    // A JVM on Windows cannot open what it inherits, so it is told the name of its pipes.
    String name = File.separatorChar == '\\' ? System.getenv("PEABERRY_PIPES") : null;
    InputStream in = new FileInputStream(name == null ? "/dev/fd/3" : name + "-requests");
    requests = new DataInputStream(new BufferedInputStream(in));
    replies = new FileOutputStream(name == null ? "/dev/fd/4" : name + "-replies");
  }

  /** The next request, or null once Peaberry has hung up. */
  public Request receive() throws IOException {
    int count;
    try {
      count = requests.readInt();
    } catch (EOFException hungUp) {
      return null;
    }
    List<String> words = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      byte[] word = new byte[requests.readInt()];
      requests.readFully(word);
      words.add(new String(word, UTF_8));
    }
    return new Request(words);
  }

  /** Whether a request is waiting. No other thread may be receiving. */
  public boolean hasRequest() {
    try {
      return requests.available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends one line of JSON. */
  public synchronized void send(Object message) {
    try {
      replies.write(
          Json.write(message, new StringBuilder()).append('\n').toString().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
