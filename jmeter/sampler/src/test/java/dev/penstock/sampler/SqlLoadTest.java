package dev.penstock.sampler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class SqlLoadTest {
  private static final PostgresServer SERVER = PostgresServer.shared();
  private static final String DRIVERS = "dev.penstock.sampler.SqlLoad#DRIVERS";

  @AutoClose private static final Database DB = Penstock.connect(SERVER.url());
  @TempDir private Path folder;

  @BeforeEach
  void makeTable() {
    DB.script(
            """
            drop table if exists item;
            create table item (n serial, id int unique, note text, code char(3), day date, tags int[],
                price numeric, sold boolean);
            create or replace function add_item() returns int language sql
                as 'insert into item default values returning n';
            """)
        .join();
  }

  @ParameterizedTest
  @FieldSource(DRIVERS)
  void argumentsArriveAsTheyWereWritten(String driver) throws IOException {
    String sql =
        "insert into item (id, note, code, day, tags, price, sold)"
            + " values (:id, :note, $3, :Day, :tags, :price, :sold)";
    String csv =
        """
        id,note,code,day,tags,price,sold
        1,"it's ""ø"", :id $1 ?'); drop table item; --",abc,2026-01-31,"{1,2}",0.10,t
        2,"",,,,,
        """;
    try (SqlLoad load = open(sql, csv)) {
      assertThat(passes(load, driver, 2)).containsOnly("ok");
    }
    assertThat(column("select (id, code, day, tags, price, sold)::text from item order by id"))
        .containsExactly("(1,abc,2026-01-31,\"{1,2}\",0.10,t)", "(2,,,,,)");
    assertThat(column("select note from item order by id"))
        .containsExactly("it's \"ø\", :id $1 ?'); drop table item; --", "");
  }

  @ParameterizedTest
  @FieldSource(DRIVERS)
  void onlyPlaceholdersAndSemicolonsInCodeCount(String driver) throws IOException {
    String sql =
        """
        /* a; /* nested :x */ comment */
        -- name: the odd one
        insert into item (id, note) -- why; not :x
        select :id::int + $1, concat_ws('|', 'a;:x?', E'\\';', $q$;$2$q$, '{"k":1}'::jsonb ? 'k',
            (array[7, 8, 9])[2:id], (array[7, 8, 9])[:id])
        from (select 3 as id, 0 as "b;:x") as t;;
        select * from item -- and no semicolon""";
    try (SqlLoad load = open(sql, "id\n1\n")) {
      assertThat(List.of(load.step(0).name(), load.step(1).name()))
          .containsExactly("the odd one", "statement 2");
      assertThat(passes(load, driver, 1)).containsExactly("ok", "ok");
    }
    assertThat(column("select id || ' ' || note from item"))
        .containsExactly("2 a;:x?|';|;$2|t|{8,9}|7");
  }

  @ParameterizedTest
  @FieldSource(DRIVERS)
  void aTransactionIsOneStepThatFailsWholeWithoutNamingAValue(String driver) throws IOException {
    String sql =
        "BEGIN; insert into item (note) values (:note); insert into item (id) values (:id); END;";
    try (SqlLoad load = open(sql, "id,note\n41,a\n41,b\n42,c\n")) {
      assertThat(passes(load, driver, 3)).containsExactly("ok", "SQLSTATE 23505", "ok");
    }
    assertThat(column("select note from item where note > '' order by n"))
        .containsExactly("a", "c");
  }

  @Test
  void theCheckFindsWritesAndMakesNone() throws IOException {
    String sql =
        """
        select 'insert' from item;
        with added as (insert into item default values returning n) select * from added;
        select add_item();
        select nextval('item_n_seq');
        """;
    try (SqlLoad load = open(sql, null)) {
      assertThat(load.findWrites(Duration.ZERO).steps())
          .containsExactly("statement 2", "statement 3", "statement 4");
    }
    assertThat(column("select count(*) || ' ' || nextval('item_n_seq') from item"))
        .containsExactly("0 1");
  }

  @Test
  void aWriteForOnlyALaterRowIsFoundAndNotMade() throws IOException {
    String sql = "select 6 / :id; select case when :id = 3 then add_item() end";
    try (SqlLoad load = open(sql, "id\n1\n0\n3\n4\n")) {
      assertThat(load.findWrites(Duration.ofMinutes(1)))
          .isEqualTo(new Writes(List.of("statement 2"), 4, 4));
      assertThat(load.findWrites(Duration.ZERO)).isEqualTo(new Writes(List.of(), 1, 4));
    }
    assertThat(column("select count(*) || ' ' || nextval('item_n_seq') from item"))
        .containsExactly("0 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFid,note\r\n7,ø\r\n",
        "ID; Note\n\n 7;ø\n\n",
        "note\tid\nø\t7",
        "\"id\",note\r7,\"ø\"\r"
      })
  void argumentsReadTheSameHoweverTheyWereSaved(String csv) throws IOException {
    try (SqlLoad load =
        open("\uFEFFinsert into item (id, note)\r\nvalues (:id, :note);\r\n", csv)) {
      passes(load, "penstock", 1);
    }
    assertThat(column("select id || note from item")).containsExactly("7ø");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select 1;\\nselect * from absent     |                    | line 2: the server refuses this statement: relation "absent"
          select * from item where id = ?     |                    | In place of ?, write :name or $1
          select :id                          |                    | :id has no column in the arguments. Name a CSV
          select $2                           | id\\n1              | $2 has no column
          select 'open                        |                    | line 1: a quote is never closed
          -- nothing                          |                    | holds no statement
          drop table item                     |                    | line 1: a statement must start with
          begin; select 1                     |                    | a BEGIN has no COMMIT
          begin; commit                       |                    | a transaction holds no statement
          select 1 + :id                      | id\\n1\\nsecret      | line 3: column 1 is not of the type integer
          select 1.5 + :a                     | a;b\\n1,234;x       | line 2: column 1 is not of the type numeric
          select now() > :at                  | at\\nsecret         | fails with SQLSTATE 22007
          select :a                           | a,b\\n1,2\\nsecret   | line 3: there are 1 cells, but the first row names 2
          select $1                           | 1\\n2               | the first row must give each column a name
          select :a                           | a                  | needs a row of names, and a row of arguments
          select :a                           | a\\n"secret         | quotes do not pair up
          """)
  void badInputGetsOneLineWithNoValue(String sql, String csv, String reason) {
    assertThatThrownBy(
            () -> open(sql.replace("\\n", "\n"), csv == null ? null : csv.replace("\\n", "\n")))
        .isInstanceOf(SqlLoadException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContainingAny("secret", "\n");
  }

  @Test
  void otherEncodingsAreRefused() throws IOException {
    Path sql = Files.writeString(folder.resolve("q.sql"), "select 'ø'", ISO_8859_1);
    assertThatThrownBy(() -> SqlLoad.open(new SqlLoad.Settings(SERVER.url(), sql, null, 1)))
        .hasMessageEndingWith("q.sql is not UTF-8 text. Save it as UTF-8.");
  }

  @Test
  void aDatabaseThatCannotBeUsedGetsOneLineWithNoPassword() throws IOException {
    Path sql = Files.writeString(folder.resolve("q.sql"), "select 1");
    String closed;
    try (Relay relay = Relay.to(SERVER.host(), SERVER.port(), Duration.ZERO)) {
      closed = SERVER.url(relay.port());
    }
    String wrongPassword = SERVER.url().replace(":" + SERVER.password() + "@", ":secret@");
    for (String url : List.of(closed, wrongPassword, "mysql://ann:secret@127.0.0.1/shop")) {
      assertThatThrownBy(() -> SqlLoad.open(new SqlLoad.Settings(url, sql, null, 1)))
          .isInstanceOf(SqlLoadException.class)
          .hasMessageFindingMatch("refused|authentication failed|must look like")
          .hasMessageNotContainingAny("secret", SERVER.password(), "\n");
    }
  }

  private SqlLoad open(String sql, String csv) throws IOException {
    return SqlLoad.open(
        new SqlLoad.Settings(
            SERVER.url(),
            Files.writeString(folder.resolve("q.sql"), sql),
            csv == null ? null : Files.writeString(folder.resolve("a.csv"), csv),
            2));
  }

  private static List<String> passes(SqlLoad load, String driver, int count) {
    var outcomes = new ArrayList<String>();
    for (int pass = 0; pass < count; pass++) {
      ArgumentFile.Line line = load.nextLine();
      for (int step = 0; step < load.stepCount(); step++) {
        Failure failure = load.driver(driver).run(load.step(step), line);
        outcomes.add(failure == null ? "ok" : failure.description());
      }
    }
    return outcomes;
  }

  private static List<String> column(String sql) {
    return DB.sql(sql).list(String.class).join();
  }
}
