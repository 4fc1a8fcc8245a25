package dev.penstock.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Listening;
import dev.penstock.shop.Model.Address;
import dev.penstock.shop.Model.Basket;
import dev.penstock.shop.Model.CitySales;
import dev.penstock.shop.Model.Line;
import dev.penstock.shop.Model.Order;
import dev.penstock.shop.Model.OrderPage;
import dev.penstock.shop.Model.Product;
import dev.penstock.shop.Model.Receipt;
import dev.penstock.shop.Model.Search;
import dev.penstock.shop.Model.Status;
import dev.penstock.shop.Model.Wishes;
import dev.penstock.testkit.PostgresServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ShopTest {
  private static final Product KETTLE =
      new Product("kettle", "Kettle", new BigDecimal("30.00"), 5, List.of("kitchen", "steel"));
  private static final Product MUG =
      new Product("mug", "Mug", new BigDecimal("4.50"), 100, List.of());
  private static final Product RIVALS_MUG =
      new Product("mug", "Mug", new BigDecimal("3.99"), 10, List.of("steel"));
  private static final Address LEEDS = new Address("1 Mill Lane", "Leeds", "LS1 4AB");
  private static final Address YORK = new Address("Flat 2, \"The Weir\"", "York", null);
  private static final Wishes GIFT = new Wishes(true, "Happy birthday");

  @AutoClose
  private final Database db =
      Penstock.builder().url(PostgresServer.shared().url()).setting("search_path", "shop").build();

  private final Shop shop = Shop.of(db, "ours");
  private final Shop rival = Shop.of(db, "rival");
  private final Catalogue catalogue = shop.catalogue();
  private final Orders orders = shop.orders();
  private final Reports reports = shop.reports();

  private long rivalsOrder;

  @BeforeEach
  void openTheShop() {
    db.script("drop schema if exists shop cascade; create schema shop;" + Model.SCHEMA).join();
    catalogue.add(List.of(KETTLE, MUG)).join();
    // None of this may show in any test's results.
    rival.catalogue().add(List.of(RIVALS_MUG)).join();
    rivalsOrder = rival.orders().place(basket(LEEDS, "WELCOME", new Line("mug", 3))).orderId();
  }

  @Test
  void aMerchantCannotReachAnothersOrders() {
    assertThat(orders.find(rivalsOrder).join()).isEmpty();
    assertThat(orders.page(rivalsOrder).join()).isEmpty();
    assertThat(orders.ship(List.of(rivalsOrder)).join()).isZero();

    OrderPage page = rival.orders().page(rivalsOrder).join().orElseThrow();
    assertThat(page.order().status()).isEqualTo(Status.PLACED);
    assertThat(page.lines()).containsExactly(new Line("mug", 3));
  }

  @Test
  void merchantsWhoAskAtOnceEachSeeTheirOwnPrice() {
    var answers =
        IntStream.range(0, 400)
            .mapToObj(n -> (n % 2 == 0 ? shop : rival).catalogue().find(List.of("mug")))
            .toList();

    for (int n = 0; n < answers.size(); n++) {
      assertThat(answers.get(n).join())
          .map(Product::price)
          .containsExactly((n % 2 == 0 ? MUG : RIVALS_MUG).price());
    }
  }

  @Test
  void aSearchUsesTheFiltersThatWereGiven() {
    BigDecimal ten = BigDecimal.TEN;
    assertThat(catalogue.search(new Search(null, null, null, "price")).join())
        .containsExactly("mug", "kettle");
    assertThat(catalogue.search(new Search(null, null, null, "name")).join())
        .containsExactly("kettle", "mug");
    assertThat(catalogue.search(new Search(null, ten, null, "sku")).join()).containsExactly("mug");
    assertThat(catalogue.search(new Search("KET", null, "steel", "sku")).join())
        .containsExactly("kettle");
    assertThat(catalogue.search(new Search("' or true --", ten, null, "sku")).join()).isEmpty();
  }

  @Test
  void anExportShowsTheMomentAtWhichItBegan() {
    orders.place(basket(YORK, null, new Line("kettle", 1), new Line("mug", 4)));

    try (Stream<Line> sales = reports.exportSales()) {
      Iterator<Line> lines = sales.iterator();
      assertThat(lines.next()).isEqualTo(new Line("kettle", 1));
      orders.place(basket(YORK, null, new Line("mug", 1)));
      assertThat(lines).toIterable().containsExactly(new Line("mug", 4));
    }
  }

  @Test
  void anOrderIsPlacedAnnouncedAndShipped() throws InterruptedException {
    var warehouse = new LinkedBlockingQueue<Long>();
    try (Listening watching = orders.watch(warehouse::add).join()) {
      long id = orders.place(basket(YORK, null, new Line("kettle", 2))).orderId();
      assertThat(warehouse.poll(15, SECONDS)).isEqualTo(id);

      assertThat(orders.ship(List.of(id)).join()).isOne();
      Order order = orders.find(id).join().orElseThrow();
      assertThat(order).isEqualTo(new Order(id, Status.SHIPPED, YORK, GIFT, order.placedAt()));
      assertThat(orders.find(id + 1).join()).isEmpty();
      assertThat(inStock("kettle")).isEqualTo(3);
    }
  }

  @Test
  void anOrderThatCannotBeFilledLeavesNoTrace() {
    Basket tooMuch = basket(LEEDS, null, new Line("mug", 1), new Line("kettle", 6));
    assertThatThrownBy(() -> orders.place(tooMuch)).isInstanceOf(OutOfStockException.class);

    assertThat(orders.withStatus(Status.PLACED).join()).isEmpty();
    assertThat(catalogue.find(List.of("mug", "kettle")).join()).containsExactly(KETTLE, MUG);
  }

  @Test
  void aUsedCouponIsRefusedButTheOrderStands() {
    Receipt first = orders.place(basket(LEEDS, "WELCOME", new Line("mug", 1)));
    Receipt second = orders.place(basket(YORK, "WELCOME", new Line("mug", 1)));

    assertThat(first.couponAccepted()).isTrue();
    assertThat(second.couponAccepted()).isFalse();
    assertThat(orders.withStatus(Status.PLACED).join())
        .containsExactly(first.orderId(), second.orderId());
  }

  @Test
  void eightCustomersAtOnceBuyExactlyTheFiveKettles() throws Exception {
    Callable<String> customer =
        () -> {
          try {
            orders.place(basket(LEEDS, null, new Line("kettle", 1)));
            return "bought";
          } catch (OutOfStockException e) {
            return "too late";
          }
        };
    ExecutorService customers = Executors.newCachedThreadPool();
    List<Future<String>> outcomes = customers.invokeAll(Collections.nCopies(8, customer));
    customers.shutdown();

    assertThat(outcomes).map(Future::get).filteredOn("bought"::equals).hasSize(5);
    assertThat(inStock("kettle")).isZero();
  }

  @Test
  void theReportSumsSalesByCity() {
    orders.place(basket(LEEDS, null, new Line("mug", 2)));
    orders.place(basket(LEEDS, null, new Line("mug", 1)));
    orders.place(basket(YORK, null, new Line("kettle", 1), new Line("mug", 4)));

    assertThat(reports.salesByCity(Instant.EPOCH).join())
        .containsExactly(
            new CitySales("York", 1, new BigDecimal("48.00")),
            new CitySales("Leeds", 2, new BigDecimal("13.50")));
  }

  @Test
  void aPriceListIsImportedAndTheStockExported(@TempDir Path folder) throws IOException {
    Path priceList =
        Files.writeString(
            folder.resolve("prices.csv"), "sku,name,price\nmug,Mug,5.00\npot,\"Pot, large\",18\n");
    assertThat(catalogue.importPriceList(priceList)).isEqualTo(2);
    catalogue.restock(List.of(new Line("pot", 7), new Line("mug", 20))).join();

    assertThat(catalogue.find(List.of("mug", "pot")).join())
        .containsExactly(
            new Product("mug", "Mug", new BigDecimal("5.00"), 120, List.of()),
            new Product("pot", "Pot, large", new BigDecimal("18.00"), 7, List.of()));
    var csv = new ByteArrayOutputStream();
    assertThat(reports.exportStock(csv).join()).isEqualTo(3);
    assertThat(csv.toString(UTF_8)).isEqualTo("kettle,5\nmug,120\npot,7\n");
  }

  private static Basket basket(Address shipTo, String coupon, Line... lines) {
    return new Basket(List.of(lines), shipTo, GIFT, coupon);
  }

  private int inStock(String sku) {
    return catalogue.find(List.of(sku)).join().get(0).inStock();
  }
}
