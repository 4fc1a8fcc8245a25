package dev.penstock.shop;

import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.shop.Model.CitySales;
import dev.penstock.shop.Model.Line;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What the shop's owner reads. */
record Reports(SqlClient db) {
  CompletableFuture<List<CitySales>> salesByCity(Instant since) {
    return db.sql(
            """
            select (ship_to).city, count(distinct id) as orders, sum(quantity * price) as revenue
            from orders join order_lines on order_id = id join products using (sku)
            where placed_at >= $1
            group by city order by revenue desc
            """,
            since)
        .timeout(Duration.ofSeconds(10))
        .list(CitySales.class);
  }

  /** The snapshot lasts for as long as the download does. */
  Stream<Line> exportSales() {
    return db.streamInTransaction(
        Tx.repeatableRead().readOnly().timeout(Duration.ofMinutes(10)),
        tx ->
            tx.sql("select sku, quantity from order_lines order by order_id, sku").stream(
                Line.class));
  }

  CompletableFuture<Long> exportStock(OutputStream csv) {
    return db.copyOut(
        "copy (select sku, in_stock from products order by sku) to stdout (format csv)", csv);
  }
}
