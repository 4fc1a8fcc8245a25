package dev.penstock.shop;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;

/** The shop's data. Plain records and an enum: none is annotated or registered. */
final class Model {
  static final String SCHEMA =
      """
      create type order_status as enum ('PLACED', 'SHIPPED');
      create type address as (street text, city text, post_code text);

      create table products (
        sku text primary key,
        name text not null,
        price numeric(10, 2) not null,
        in_stock int not null check (in_stock >= 0),
        tags text[] not null default '{}');

      create table orders (
        id bigint generated always as identity primary key,
        status order_status not null default 'PLACED',
        ship_to address not null,
        wishes jsonb not null,
        placed_at timestamptz not null default now());

      create table order_lines (
        order_id bigint references orders,
        sku text references products,
        quantity int not null,
        primary key (order_id, sku));

      create table used_coupons (code text primary key, order_id bigint references orders);
      """;

  private Model() {}

  enum Status {
    PLACED,
    SHIPPED
  }

  /** Stored as the composite type {@code address}. */
  record Address(String street, String city, String postCode) {}

  /** Stored as jsonb. */
  record Wishes(boolean giftWrap, String note) {}

  record Product(String sku, String name, BigDecimal price, int inStock, List<String> tags) {}

  record Order(long id, Status status, Address shipTo, Wishes wishes, Instant placedAt) {}

  record Line(String sku, int quantity) {}

  /** What a customer asks for. The coupon is null if there is none. */
  record Basket(List<Line> lines, Address shipTo, Wishes wishes, String coupon) {}

  record Receipt(long orderId, boolean couponAccepted) {}

  record CitySales(String city, long orders, BigDecimal revenue) {}
}
