package dev.penstock.internal.codec.number;

import java.math.BigDecimal;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How many decimal places money has under one lc_monetary, and how it is spelled. The server
 * reports neither, so both are read from its text for a known amount.
 */
public final class MoneyFormat {
  /** An expression for that text. Seven digits fill the longest group that the server makes. */
  public static final String SAMPLE_SQL =
      "pg_catalog.concat(1234567::pg_catalog.money, '|',"
          + " '-1234567'::pg_catalog.int4::pg_catalog.money)";

  private static final Pattern DIGITS = Pattern.compile("[0-9]+");

  /** That of the C locale. */
  public static final MoneyFormat PLAIN = new MoneyFormat("$1,234,567.00|-$1,234,567.00");

  /** What stands before an amount's first digit and after its last. */
  private record Affixes(String prefix, String suffix) {
    static Affixes of(String amount) {
      String[] between = DIGITS.split(amount, -1);
      return new Affixes(between[0], between[between.length - 1]);
    }
  }

  /** The value of {@link #SAMPLE_SQL}. */
  public final String sample;

  final int scale;
  private final Affixes positive;
  private final Affixes negative;
  private final int groupSize;
  private final String groupSeparator;
  private final String point;

  /** Throws IndexOutOfBoundsException or IllegalArgumentException if the text is no sample. */
  public MoneyFormat(String sample) {
    this.sample = sample;
    String[] amounts = sample.split("\\|", -1);
    positive = Affixes.of(amounts[0]);
    negative = Affixes.of(amounts[1]);
    List<String> runs = digitRuns(amounts[0]);
    String digits = String.join("", runs);
    if (!digits.matches("12345670{0,10}")) {
      throw new IllegalArgumentException("The text is no sample of money.");
    }
    String[] between = DIGITS.split(amounts[0], -1);
    scale = digits.length() - "1234567".length();
    groupSize = runs.get(1).length();
    groupSeparator = between[1];
    point = scale == 0 ? "." : between[runs.size() - 1];
  }

  static List<String> digitRuns(String text) {
    return DIGITS.matcher(text).results().map(MatchResult::group).toList();
  }

  /** The text that the server prints for an amount, and reads back as the same. */
  String spell(BigDecimal amount) {
    StringBuilder text = new StringBuilder(amount.abs().toPlainString());
    int whole = text.length();
    if (amount.scale() > 0) {
      whole -= amount.scale() + 1;
      text.replace(whole, whole + 1, point);
    }
    for (int at = whole - groupSize; at > 0; at -= groupSize) {
      text.insert(at, groupSeparator);
    }
    Affixes affixes = amount.signum() < 0 ? negative : positive;
    return affixes.prefix() + text + affixes.suffix();
  }

  /** Reads text in this format, or returns null if it is in another. */
  @Nullable BigDecimal read(String text) {
    BigDecimal amount = new BigDecimal(String.join("", digitRuns(text))).movePointLeft(scale);
    if (spell(amount).equals(text)) {
      return amount;
    }
    return spell(amount.negate()).equals(text) ? amount.negate() : null;
  }
}
