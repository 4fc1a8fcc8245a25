package dev.penstock.internal.sql;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Row;
import dev.penstock.testkit.PostgresServer;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random SQL must split and read here as it does on the server. */
class ServerAgreesTest {
  private static final String[] NOISE = {
    "'", "\"", "\\", "$1", "$9", "$$", "$a$", ";", "--", "/*", "*/", "\n", " ", "é", "commit", "(",
    "a"
  };

  private final Random random = new Random(7);
  private boolean standard;

  private String noise() {
    return random
        .ints(random.nextInt(6), 0, NOISE.length)
        .mapToObj(i -> NOISE[i])
        .collect(Collectors.joining());
  }

  private String gap() {
    return switch (random.nextInt(5)) {
      case 0 -> " --" + noise().replace('\n', ' ') + "\n";
      case 1 -> " /*" + inComment() + "/* " + inComment() + " */ " + inComment() + "*/ ";
      default -> " ";
    };
  }

  private String inComment() {
    return noise().replace("*", "").replace("/", "");
  }

  private String string() {
    String escaped =
        noise().replace("\\", "\\\\").replace("'", random.nextBoolean() ? "\\'" : "''");
    return switch (random.nextInt(standard ? 6 : 5)) {
      case 0 -> "E'" + escaped + "\\x41\\101\\u00e9\\n'";
      case 1 -> "$tag$" + noise() + " $tag$";
      case 2 -> plain() + " --'\n" + plain();
      case 3 -> "e'a'\n'" + escaped + "'";
      case 4 -> plain();
      default -> "U&'" + noise().replace("\\", "\\\\").replace("'", "''") + "\\00e9\\+01F418'";
    };
  }

  private String plain() {
    return "'" + (standard ? noise() : noise().replace("\\", "\\\\")).replace("'", "''") + "'";
  }

  private String name() {
    return random.nextBoolean() ? "a$1" : "\"n" + noise().replace("\"", "\"\"") + "\"";
  }

  private String select(int placeholders) {
    return "select"
        + gap()
        + string()
        + gap()
        + "as "
        + name()
        + gap()
        + IntStream.rangeClosed(1, placeholders)
            .mapToObj(n -> ",$" + n + "::int" + gap())
            .collect(Collectors.joining());
  }

  private Sql read(String text) {
    return standard ? Sql.of(text) : Sql.of(text).withBackslashEscapes();
  }

  private Database connect(boolean standardStrings) {
    standard = standardStrings;
    return Penstock.builder()
        .url(PostgresServer.shared().url())
        .maxConnections(1)
        .setting("standard_conforming_strings", standard ? "on" : "off")
        .build();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stringsNamesAndPlaceholders(boolean standardStrings) {
    try (Database db = connect(standardStrings)) {
      for (int round = 0; round < 500; round++) {
        String text = select(random.nextInt(3));
        Map<Token, String> values = new EnumMap<>(Token.class);
        Lexer lexer = new Lexer(text, standard);
        for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
          values.put(token, lexer.value());
        }

        // The server refuses too few arguments, and the row would lack a column for one too many.
        Object[] arguments = Collections.nCopies(read(text).placeholders(), 1).toArray();
        Row row = await(db.sql(text, arguments).one(Row.class));

        assertThat(row.columns())
            .as(text)
            .hasSize(1 + arguments.length)
            .startsWith(values.getOrDefault(Token.QUOTED_NAME, "a$1"));
        assertThat(row.get(0, String.class)).as(text).isEqualTo(values.get(Token.STRING));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void statementsEndWhereTheServerEndsThem(boolean standardStrings) {
    try (Database db = connect(standardStrings)) {
      for (int round = 0; round < 150; round++) {
        int count = 1 + random.nextInt(4);
        String text =
            Stream.generate(this::statement).limit(count).collect(Collectors.joining(";" + gap()));
        List<String> parts =
            read(text).statements().map(each -> text.substring(each.start(), each.end())).toList();

        assertThat(parts).as(text).hasSize(count);
        // The server prepares only what is exactly one whole statement.
        await(db.atomically(parts.stream().map(db::sql).toList()));
      }
    }
  }

  private String statement() {
    return random.nextInt(3) > 0
        ? select(0)
        : "create or replace procedure pg_temp.p() begin"
            + gap()
            + "atomic "
            + select(0)
            + "; select case when true then 1 end;"
            + gap()
            + "end";
  }

  @Test
  void aLiteralThatCountsAsStableReadsAlikeUnderAnySettings() {
    String[] pieces =
        "1 -2 12 2020 0405 : - / . j t z days today allballs epoch pm jan utc".split(" ");
    List<String> stable =
        Stream.generate(
                () ->
                    random
                        .ints(1 + random.nextInt(4), 0, pieces.length)
                        .mapToObj(i -> pieces[i] + (random.nextBoolean() ? " " : ""))
                        .collect(Collectors.joining()))
            .limit(6_000)
            .distinct()
            .filter(each -> !Sql.of("select '" + each + "'").has(Effect.UNSTABLE_LITERAL))
            .toList();
    try (Database db = connect(true)) {
      List<List<String>> readings =
          db.sessionBlocking(
              session -> {
                session.script(
                    """
            create function pg_temp.read(literal text, type text) returns text language plpgsql as $$
            declare bytes text;
            begin
              execute format('select %s_send(%L)::text', type, literal) into bytes;
              return bytes;
            exception when others then return 'refused';
            end $$""");
                return Stream.of(
                        "'UTC'; set datestyle = mdy; set intervalstyle = postgres",
                        "'Asia/Tokyo'; set datestyle = dmy; set intervalstyle = sql_standard")
                    .map(
                        settings -> {
                          session.script("set timezone = " + settings);
                          return await(
                              session
                                  .sql(
                                      """
                  select concat_ws(' ', type, literal, pg_temp.read(literal, type))
                  from unnest($1::text[]) literal, unnest(array['date', 'timestamptz', 'timetz', 'interval']) type
                  """,
                                      stable)
                                  .list(String.class));
                        })
                    .toList();
              });

      assertThat(readings.get(0)).anyMatch(reading -> !reading.endsWith("refused"));
      assertThat(
              readings.get(0).stream().filter(Predicate.not(Set.copyOf(readings.get(1))::contains)))
          .isEmpty();
    }
  }
}
