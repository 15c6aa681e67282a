package peaberry.wire;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The words of one request, read in the order in which they were written. */
public final class Request {
  private final Iterator<String> words;

  Request(List<String> words) {
    this.words = words.iterator();
  }

  public String text() {
    return words.next();
  }

  public int integer() {
    return Integer.parseInt(text());
  }

  public boolean flag() {
    return Boolean.parseBoolean(text());
  }

  public List<String> list() {
    List<String> items = new ArrayList<>();
    for (int left = integer(); left > 0; left--) {
      items.add(text());
    }
    return items;
  }
}
