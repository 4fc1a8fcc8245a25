package dev.penstock.r2dbc;

import io.r2dbc.spi.Result;
import io.r2dbc.spi.Result.Segment;
import io.r2dbc.spi.Row;
import io.r2dbc.spi.RowMetadata;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.reactivestreams.Publisher;

/** A view of a result's segments. Reading it uses up all other views of them. */
final class PenstockResult implements Result {
  private final Segments segments;
  private final Predicate<Segment> kept;

  PenstockResult(Segments segments) {
    this(segments, segment -> true);
  }

  private PenstockResult(Segments segments, Predicate<Segment> kept) {
    this.segments = segments;
    this.kept = kept;
  }

  @Override
  public Publisher<Long> getRowsUpdated() {
    return segments.publish(only(UpdateCount.class), count -> ((UpdateCount) count).value());
  }

  @Override
  public <T> Publisher<T> map(BiFunction<Row, RowMetadata, ? extends T> mappingFunction) {
    Errors.given(mappingFunction, "mapping function");
    return segments.publish(
        only(PenstockRow.class),
        segment -> {
          Row row = (Row) segment;
          return mappingFunction.apply(row, row.getMetadata());
        });
  }

  private Predicate<Segment> only(Class<? extends Segment> kind) {
    return kept.and(kind::isInstance);
  }

  @Override
  public Result filter(Predicate<Segment> filter) {
    return new PenstockResult(segments, kept.and(Errors.given(filter, "filter")));
  }

  @Override
  public <T> Publisher<T> flatMap(
      Function<Segment, ? extends Publisher<? extends T>> mappingFunction) {
    Errors.given(mappingFunction, "mapping function");
    Publisher<Publisher<? extends T>> parts = segments.publish(kept, mappingFunction);
    return subscriber -> new Concatenation<T>(subscriber).start(parts);
  }
}
