package dev.penstock.shop;

import dev.penstock.api.Database;
import dev.penstock.api.Listening;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import dev.penstock.shop.Model.Basket;
import dev.penstock.shop.Model.Line;
import dev.penstock.shop.Model.Order;
import dev.penstock.shop.Model.OrderPage;
import dev.penstock.shop.Model.Receipt;
import dev.penstock.shop.Model.Status;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/** Placing, finding and shipping orders. */
record Orders(SqlClient db, Database listener, String channel) {
  private static final String FIND =
      "select id, status, ship_to, wishes, placed_at from orders where id = $1";
  private static final String UNIQUE_VIOLATION = "23505";

  /** When two customers want the last item, the server fails one, whose body then runs again. */
  Receipt place(Basket basket) {
    return db.transactionBlocking(
        Tx.serializable().attempts(20),
        tx -> {
          long id =
              tx.sql(
                      "insert into orders (ship_to, wishes) values ($1, $2) returning id",
                      basket.shipTo(),
                      basket.wishes())
                  .one(Long.class)
                  .join();
          for (Line line : basket.lines()) {
            addLine(tx, id, line);
          }
          boolean couponAccepted = basket.coupon() != null && redeem(tx, id, basket.coupon());
          // The server delivers this when the transaction commits, and never if it rolls back.
          tx.sql("select pg_notify($1, $2)", channel, Long.toString(id)).count();
          return new Receipt(id, couponAccepted);
        });
  }

  private static void addLine(SqlClient tx, long orderId, Line line) {
    int inStock =
        tx.sql("select in_stock from products where sku = $1", line.sku()).one(int.class).join();
    if (inStock < line.quantity()) {
      throw new OutOfStockException(line.sku());
    }
    int left = inStock - line.quantity();
    tx.sql("update products set in_stock = $1 where sku = $2", left, line.sku()).count();
    tx.sql(
            "insert into order_lines (order_id, sku, quantity) values ($1, $2, $3)",
            orderId,
            line.sku(),
            line.quantity())
        .count();
  }

  /** A nested transaction is a savepoint, so a used coupon does not cost the customer the order. */
  private static boolean redeem(SqlClient tx, long orderId, String coupon) {
    try {
      tx.transactionBlocking(
          savepoint ->
              savepoint
                  .sql("insert into used_coupons (code, order_id) values ($1, $2)", coupon, orderId)
                  .count()
                  .join());
      return true;
    } catch (PenstockException e) {
      if (e.getSqlState().equals(UNIQUE_VIOLATION)) {
        return false;
      }
      throw e;
    }
  }

  CompletableFuture<Optional<Order>> find(long id) {
    return db.sql(FIND, id).optional(Order.class);
  }

  /** Both results come in one round trip. */
  CompletableFuture<Optional<OrderPage>> page(long id) {
    return db.atomically(
        tx ->
            tx.sql(FIND, id)
                .optional(Order.class)
                .thenCombine(
                    tx.sql(
                            "select sku, quantity from order_lines where order_id = $1 order by sku",
                            id)
                        .list(Line.class),
                    (order, lines) -> order.map(found -> new OrderPage(found, lines))));
  }

  CompletableFuture<List<Long>> withStatus(Status status) {
    return db.sql("select id from orders where status = $1 order by id", status).list(Long.class);
  }

  CompletableFuture<Long> ship(List<Long> ids) {
    return db.sql("update orders set status = $1 where id = any($2)", Status.SHIPPED, ids).count();
  }

  /** Announces each new order. After a lost connection it announces all that are not shipped. */
  CompletableFuture<Listening> watch(LongConsumer warehouse) {
    return listener.listen(
        channel,
        notification -> warehouse.accept(Long.parseLong(notification.payload())),
        () -> withStatus(Status.PLACED).join().forEach(warehouse::accept));
  }
}
