package dev.penstock.shop;

/** An order asked for more of a product than the shop has. */
final class OutOfStockException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  OutOfStockException(String sku) {
    super("Not enough of " + sku + " in stock.");
  }
}
