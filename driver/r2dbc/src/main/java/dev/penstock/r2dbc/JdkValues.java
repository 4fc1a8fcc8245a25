package dev.penstock.r2dbc;

import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The classes that R2DBC programs bind and read, and that the driver has no type for. */
final class JdkValues {
  /** How a class is stored as one that the driver does have a type for. */
  record Form<T, S>(Class<T> type, Class<S> stored, Function<T, S> write, Function<S, T> read) {
    Object toStored(Object value) {
      return write.apply(type.cast(value));
    }

    Object fromStored(Object value) {
      return read.apply(stored.cast(value));
    }
  }

  private static final List<Form<?, ?>> FORMS =
      List.of(
          new Form<>(ByteBuffer.class, byte[].class, Lobs::bytesOf, ByteBuffer::wrap),
          new Form<>(Year.class, Integer.class, Year::getValue, Year::of),
          new Form<>(Month.class, Integer.class, Month::getValue, Month::of),
          new Form<>(DayOfWeek.class, Integer.class, DayOfWeek::getValue, DayOfWeek::of),
          text(YearMonth.class, YearMonth::parse),
          text(MonthDay.class, MonthDay::parse),
          text(Period.class, Period::parse),
          text(ZoneId.class, ZoneId::of),
          text(URI.class, URI::create),
          text(URL.class, JdkValues::toUrl));

  private static final ClassValue<Optional<Form<?, ?>>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Optional<Form<?, ?>> computeValue(Class<?> type) {
          return FORMS.stream().filter(form -> form.type.isAssignableFrom(type)).findFirst();
        }
      };

  private JdkValues() {}

  private static <T> Form<T, String> text(Class<T> type, Function<String, T> parse) {
    return new Form<>(type, String.class, Object::toString, parse);
  }

  private static URL toUrl(String text) {
    try {
      return new URL(text);
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  static @Nullable Form<?, ?> formOf(Class<?> type) {
    return BY_CLASS.get(type).orElse(null);
  }
}
