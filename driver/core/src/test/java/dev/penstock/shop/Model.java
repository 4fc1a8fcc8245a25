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

      create domain merchant as text not null default current_setting('app.merchant');

      create table products (
        merchant merchant,
        sku text,
        name text not null,
        price numeric(10, 2) not null,
        in_stock int not null check (in_stock >= 0),
        tags text[] not null default '{}',
        primary key (merchant, sku));

      create table orders (
        merchant merchant,
        id bigint generated always as identity primary key,
        status order_status not null default 'PLACED',
        ship_to address not null,
        wishes jsonb not null,
        placed_at timestamptz not null default now());

      create table order_lines (
        merchant merchant,
        order_id bigint references orders,
        sku text,
        quantity int not null,
        primary key (order_id, sku),
        foreign key (merchant, sku) references products);

      create table used_coupons (
        merchant merchant,
        code text,
        order_id bigint references orders,
        primary key (merchant, code));

      do $$
      declare
        name text;
      begin
        if to_regrole('shopkeeper') is null then
          create role shopkeeper;
        end if;
        grant usage on schema shop to shopkeeper;
        foreach name in array '{products, orders, order_lines, used_coupons}'::text[] loop
          execute format($sql$
            alter table %1$I enable row level security;
            create policy own on %1$I using (merchant = current_setting('app.merchant'));
            grant all on %1$I to shopkeeper $sql$, name);
        end loop;
      end $$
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

  /** A null leaves that filter out. */
  record Search(String namePart, BigDecimal maxPrice, String tag, String sortBy) {}

  record OrderPage(Order order, List<Line> lines) {}

  record Receipt(long orderId, boolean couponAccepted) {}

  record CitySales(String city, long orders, BigDecimal revenue) {}
}
