package dev.penstock.shop;

import dev.penstock.api.Database;
import dev.penstock.shop.Model.Line;
import dev.penstock.shop.Model.Product;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The products and their stock. */
record Catalogue(Database db) {
  /** The record's components name the columns. */
  CompletableFuture<Long> add(Iterable<Product> products) {
    return db.copyIn("products", Product.class, products);
  }

  /** Adds a supplier's new products, and takes over its prices for the known ones. */
  long importPriceList(Path csv) {
    return db.transactionBlocking(
        tx -> {
          tx.script("create temp table offer (sku text, name text, price numeric) on commit drop");
          tx.copyIn("copy offer from stdin (format csv, header)", csv);
          // A transaction runs its statements in order, and fails if any does: one wait is enough.
          return tx.sql(
                  """
                  insert into products select sku, name, price, 0 from offer
                  on conflict (sku) do update set price = excluded.price
                  """)
              .count()
              .join();
        });
  }

  /** Each line's components are the arguments of one run of the statement. */
  CompletableFuture<List<Long>> restock(List<Line> delivery) {
    return db.batch("update products set in_stock = in_stock + $2 where sku = $1", delivery);
  }

  CompletableFuture<List<Product>> find(List<String> skus) {
    return db.sql("select * from products where sku = any($1) order by sku", skus)
        .list(Product.class);
  }
}
