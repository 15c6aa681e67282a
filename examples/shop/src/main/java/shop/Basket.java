package shop;

/** An order for coffee. Prices are in cents. */
public final class Basket {
  private int subtotal;
  private int bags;

  public void add(int price, int count) {
    if (count < 1) {
      throw new IllegalArgumentException("count");
    }
    subtotal += price * count;
    bags += count;
  }

  public int postage() {
    return subtotal >= 3000 ? 0 : 450;
  }

  public int discount() {
    return bags > 10 ? subtotal / 20 : 0;
  }

  public int total() {
    return subtotal - discount() + postage();
  }
}
