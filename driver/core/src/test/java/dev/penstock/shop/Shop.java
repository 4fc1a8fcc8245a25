package dev.penstock.shop;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;

/**
 * One merchant's view of the service. No statement names the merchant: the server's policies do.
 */
record Shop(Catalogue catalogue, Orders orders, Reports reports) {
  /** It is cheap, so each request may make its own. */
  static Shop of(Database db, String merchant) {
    SqlClient client = db.with("role", "shopkeeper").with("app.merchant", merchant);
    return new Shop(
        new Catalogue(client),
        new Orders(client, db, "orders of " + merchant),
        new Reports(client));
  }
}
