package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** These tests pass, and leave gaps for Peaberry to find. */
class BasketTest {
  @Test
  void smallOrdersPayPostage() {
    Basket basket = new Basket();
    basket.add(900, 1);
    assertEquals(1350, basket.total());
  }

  @Test
  void largeOrdersGoFree() {
    Basket basket = new Basket();
    basket.add(900, 4);
    assertEquals(3600, basket.total());
  }
}
