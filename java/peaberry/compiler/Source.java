package peaberry.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.SimpleJavaFileObject;

/** A source file as javac reads it: from disk in the project's encoding, or from given text. */
final class Source extends SimpleJavaFileObject {
  final String path;
  final String text;
  private final byte[] stored;
  private final Charset charset;

  Source(String path, String text) {
    this(path, text.getBytes(UTF_8), UTF_8);
  }

  Source(String path, byte[] stored, Charset charset) {
    super(Paths.get(path).toUri(), Kind.SOURCE);
    this.path = path;
    this.stored = stored;
    this.charset = charset;
    this.text = new String(stored, charset);
  }

  @Override
  public CharSequence getCharContent(boolean ignoreEncodingErrors) {
    return text;
  }

  /** For each of javac's positions, which count UTF-16 units, the offset in UTF-8. */
  int[] utf8Offsets() {
    int[] offsets = new int[text.length() + 1];
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      offsets[i + 1] = offsets[i] + (c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3);
    }
    return offsets;
  }

  /** Each character that is not stored as UTF-8: its offset in UTF-8 and its bytes. */
  List<Object> recoded() {
    List<Object> recoded = new ArrayList<>();
    if (Arrays.equals(stored, text.getBytes(UTF_8))) {
      return recoded;
    }
    CharsetDecoder decoder =
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE);
    ByteBuffer in = ByteBuffer.wrap(stored);
    int[] offsets = utf8Offsets();
    for (int at = 0; at < text.length(); ) {
      int width = Character.charCount(text.codePointAt(at));
      int from = in.position();
      decoder.decode(in, CharBuffer.allocate(width), true);
      if (in.position() != from + 1 || stored[from] != text.charAt(at)) {
        List<Integer> bytes = new ArrayList<>();
        for (int i = from; i < in.position(); i++) {
          bytes.add(stored[i] & 0xff);
        }
        recoded.add(new Object[] {offsets[at], bytes});
      }
      at += width;
    }
    return recoded;
  }
}
