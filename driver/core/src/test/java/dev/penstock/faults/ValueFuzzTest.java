package dev.penstock.faults;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.sun.management.ThreadMXBean;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.error.PenstockException;
import dev.penstock.faults.Tamperer.Message;
import dev.penstock.type.BoundedArray;
import dev.penstock.type.Geometry;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import dev.penstock.type.Range;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads damaged copies of the server's values, of every type, in text and in binary. */
class ValueFuzzTest extends Fixture {
  private static final int COPIES = Integer.getInteger("penstock.fuzzRounds", 1) * 100;

  /** The largest numeric, which takes ten bytes, makes about a third of this as garbage. */
  private static final long MOST_ALLOCATED = 128 << 20;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private record Pair(int n, String mood) {}

  private record Sample(String expression, List<Class<?>> classes) {}

  private static final List<Sample> SAMPLES =
      List.of(
          sample("true", boolean.class),
          sample("12345::int2", byte.class),
          sample("-1234567", double.class, BigDecimal.class),
          sample("12345678901", int.class),
          sample("4000000000::oid", int.class),
          sample("1.5e10::float4", BigDecimal.class, long.class),
          sample("-1.25e-100::float8", BigDecimal.class, float.class),
          sample("-12345.678900", long.class, double.class, BigInteger.class),
          sample("'NaN'::numeric", double.class),
          sample("'-1234.56'::money", long.class),
          sample("'0044-03-15 BC'::date", LocalDate.class),
          sample("'23:59:59.999'::time", LocalTime.class),
          sample("'12:00:01.5+05:30:15'::timetz", OffsetTime.class),
          sample("'2024-02-29 12:00:01.5'::timestamp", LocalDateTime.class),
          sample("'2024-02-29 12:00:01.5Z'::timestamptz", Instant.class, ZonedDateTime.class),
          sample("'-1 year 2 mons 3 days 4:05:06.7'::interval", Interval.class, Period.class),
          sample("'3 days 4:05:06.7'::interval", Duration.class),
          sample("'é🐘'::text", char.class),
          sample("'\\x00ff5c41'::bytea", byte[].class),
          sample("'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", UUID.class),
          sample("'1'::bit(1)", boolean.class),
          sample("'1011001110'::varbit", BitSet.class),
          sample("'2001:db8::1.2.3.4/120'::inet", Inet.class),
          sample("'10.1.2.3'::inet", InetAddress.class),
          sample("'10.1.0.0/16'::cidr", Inet.class),
          sample("'08:00:2b:01:02:03'::macaddr"),
          sample("'08:00:2b:01:02:03:04:05'::macaddr8"),
          sample("'(1.5,-2)'::point", Geometry.Point.class),
          sample("'{1,2,3}'::line", Geometry.Line.class),
          sample("'[(1,2),(3,4)]'::lseg", Geometry.Segment.class),
          sample("'(3,4),(1,2)'::box", Geometry.Box.class),
          sample("'[(1,2),(3,4),(5,6)]'::path", Geometry.Path.class),
          sample("'((1,2),(3,4),(5,6))'::polygon", Geometry.Polygon.class),
          sample("'<(1,2),3>'::circle", Geometry.Circle.class),
          sample("'{\"n\": 1, \"mood\": \"sad\"}'::json", Pair.class),
          sample("'[[1, 2], {\"a\": null}]'::jsonb", List.class),
          sample("'[1,5)'::int4range", Range.class),
          sample("'(,2024-02-29 12:00Z]'::tstzrange", Range.class),
          sample("'{[1.5,2),[3,)}'::nummultirange", List.class),
          sample("'{1,2,3}'::int4[]", int[].class, long[].class, List.class),
          sample("'[0:1][-1:0]={{1,2},{null,4}}'::int8[]", Long[][].class, BoundedArray.class),
          sample("'{{1.5},{NaN}}'::float8[]", double[][].class),
          sample("array['a b', '\"', null, '']", String[].class, Set.class),
          sample("'glad'::mood"),
          sample("(1, 'sad')::pair", Pair.class, Map.class),
          sample("array[(1, 'sad'), (null, null)]::pair[]", Pair[].class),
          sample("row(1, 'a \"b\"')", Pair.class),
          sample("'a=>1, \"b c\"=>NULL'::hstore", Map.class));

  private final Mutator mutator = new Mutator(new Random(1));
  private final AtomicInteger refusals = new AtomicInteger();

  private static Sample sample(String expression, Class<?>... classes) {
    return new Sample(
        expression,
        Stream.concat(Stream.of(Object.class, String.class), Stream.of(classes)).toList());
  }

  @Test
  void eachIsReadOrRefusedWithTheDriversOwnException() throws IOException {
    Database db = open(closeAfterTest(new Tamperer(this::damageLoneValue, 0)).builder());

    assertAll(SAMPLES.stream().map(sample -> () -> readTextAndBinary(db, sample)));
    assertThat(refusals).hasValueGreaterThan(SAMPLES.size() * COPIES);
  }

  /** A statement's first result is in text, and its second in binary. */
  private void readTextAndBinary(Database db, Sample sample) {
    Query query = db.sql("select " + sample.expression + " from generate_series(1, $1)", COPIES);
    for (int execution = 0; execution < 2; execution++) {
      assertThat(await(query.list(row -> read(row, sample)))).hasSize(COPIES);
    }
  }

  private Row read(Row row, Sample sample) {
    for (Class<?> type : sample.classes) {
      long before = THREADS.getCurrentThreadAllocatedBytes();
      try {
        row.get(0, type);
      } catch (PenstockException refused) {
        refusals.incrementAndGet();
        assertThat(refused.getCause() instanceof Error).as("%s: %s", sample, refused).isFalse();
      } catch (RuntimeException | Error other) {
        throw new AssertionError(sample.expression + " as " + type, other);
      }
      long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
      if (allocated > MOST_ALLOCATED) {
        throw new AssertionError(sample.expression + " as " + type + " allocated " + allocated);
      }
    }
    return row;
  }

  private byte[] damageLoneValue(Message message) {
    byte[] body = message.body();
    if (message.type() != 'D' || body[1] != 1) {
      return message.framed();
    }
    byte[] value = mutator.mutate(Arrays.copyOfRange(body, 6, body.length));
    var row = ByteBuffer.allocate(6 + value.length).putShort((short) 1).putInt(value.length);
    return new Message('D', row.put(value).array()).framed();
  }
}
