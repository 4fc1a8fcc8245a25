package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Values for {@code lc_monetary} that {@link ServerOptions#moneyLocales} gives a server. They are
 * compiled from sources of their own, so the machine needs glibc's localedef but no locales.
 */
public enum MoneyLocale {
  /** No decimal places. */
  YEN("\uFFE5", 0, ".", ",", true, 4),
  /** Three decimal places, a symbol with a dot in it, and the sign last. */
  DINAR("K.D.", 3, ".", ",", true, 2),
  /** A dollar sign with a decimal comma. */
  PESO("$", 2, ",", ".", true, 1),
  /** The symbol last, a narrow space between groups, and parentheses for a debt. */
  EURO("\u20AC", 2, ",", "\u202F", false, 0);

  private static final String SOURCE =
      """
      LC_MONETARY
      int_curr_symbol "XXX "
      currency_symbol "%1$s"
      int_frac_digits %2$s
      frac_digits %2$s
      mon_decimal_point "%3$s"
      mon_thousands_sep "%4$s"
      mon_grouping 3
      positive_sign ""
      negative_sign "-"
      p_cs_precedes %5$s
      n_cs_precedes %5$s
      p_sep_by_space %6$s
      n_sep_by_space %6$s
      p_sign_posn 1
      n_sign_posn %7$s
      END LC_MONETARY
      """;

  /** localedef ends with 1 after its warnings of the categories that are left out. */
  private static final String COMPILE =
      "localedef -c -f ./charmap -i \"./$1.txt\" \"./$1\"; [ $? -le 1 ]";

  private final int scale;
  private final String characters;
  private final String source;

  MoneyLocale(
      String symbol, int scale, String point, String group, boolean symbolFirst, int signPlace) {
    this.scale = scale;
    characters = symbol + group;
    source =
        SOURCE.formatted(
            escape(symbol),
            scale,
            point,
            escape(group),
            symbolFirst ? 1 : 0,
            symbolFirst ? 0 : 1,
            signPlace);
  }

  /** The value for {@code lc_monetary}. */
  public String setting() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** How many decimal places money has. */
  public int scale() {
    return scale;
  }

  /** Compiles them all into a new folder, for {@code LOCPATH}. */
  static void compileAll(Path folder) throws IOException {
    Files.createDirectory(folder);
    for (MoneyLocale locale : values()) {
      Files.writeString(folder.resolve("charmap"), locale.charmap());
      Files.writeString(folder.resolve(locale.setting() + ".txt"), locale.source);
      Command.run(folder, List.of("sh", "-c", COMPILE, "compile", locale.setting()));
    }
  }

  private String charmap() {
    return IntStream.concat(IntStream.range(0, 128), characters.chars())
        .distinct()
        .mapToObj(Character::toString)
        .map(c -> escape(c) + " " + HexFormat.of().withPrefix("\\x").formatHex(c.getBytes(UTF_8)))
        .collect(
            Collectors.joining(
                "\n",
                "<code_set_name> UTF-8\n<mb_cur_min> 1\n<mb_cur_max> 6\nCHARMAP\n",
                "\nEND CHARMAP\n"));
  }

  private static String escape(String text) {
    return text.chars().mapToObj("<U%04X>"::formatted).collect(Collectors.joining());
  }
}
