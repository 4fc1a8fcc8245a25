package dev.penstock.shop;

import dev.penstock.api.Fragment;
import dev.penstock.api.NamedSql;
import dev.penstock.api.SqlClient;
import dev.penstock.shop.Model.Line;
import dev.penstock.shop.Model.Product;
import dev.penstock.shop.Model.Search;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The products and their stock. */
record Catalogue(SqlClient db) {
  private static final String COLUMNS = "sku, name, price, in_stock, tags";
  private static final NamedSql ADD =
      NamedSql.of(
          "insert into products (" + COLUMNS + ") values (:sku, :name, :price, :in_stock, :tags)");
  private static final NamedSql RESTOCK =
      NamedSql.of("update products set in_stock = in_stock + :quantity where sku = :sku");

  /** The record's components fill the names. */
  CompletableFuture<List<Long>> add(Iterable<Product> products) {
    return db.batch(ADD, products);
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
                  insert into products (sku, name, price, in_stock)
                  select sku, name, price, 0 from offer
                  on conflict (merchant, sku) do update set price = excluded.price
                  """)
              .count()
              .join();
        });
  }

  CompletableFuture<List<Long>> restock(List<Line> delivery) {
    return db.batch(RESTOCK, delivery);
  }

  CompletableFuture<List<Product>> find(List<String> skus) {
    return db.sql("select " + COLUMNS + " from products where sku = any($1) order by sku", skus)
        .list(Product.class);
  }

  CompletableFuture<List<String>> search(Search search) {
    var filters = new ArrayList<Fragment>();
    if (search.namePart() != null) {
      filters.add(Fragment.of("strpos(lower(name), lower($1)) > 0", search.namePart()));
    }
    if (search.maxPrice() != null) {
      filters.add(Fragment.of("price <= $1", search.maxPrice()));
    }
    if (search.tag() != null) {
      filters.add(Fragment.of("$1 = any(tags)", search.tag()));
    }
    return db.sql(
            Fragment.of(
                "select sku from products where $1 order by $2",
                Fragment.and(filters),
                Fragment.identifier(search.sortBy())))
        .list(String.class);
  }
}
