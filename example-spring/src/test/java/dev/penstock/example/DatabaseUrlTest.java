package dev.penstock.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.Driver;

class DatabaseUrlTest {
  @ParameterizedTest
  @CsvSource({
    "postgresql://ann:p%40ss+%3A%25@db:6543/shop,         password,        p@ss+:%",
    "postgresql://ann:p@ss@db/shop,                       password,        p@ss",
    "postgres://a%20b@db,                                 user,            a b",
    "postgres://ann@db:6543,                              PGPORT,          6543",
    "postgres://ann@db_1/a+b%20c,                         PGDBNAME,        a+b c",
    "postgres://[::1]:5/shop,                             PGHOST,          [::1]",
    "postgres:///shop,                                    PGHOST,          localhost",
    "postgres://db/shop?user=ann@home,                    user,            ann@home",
    "postgres://db?sslmode=require&application_name=a+b,  ApplicationName, a+b",
    "jdbc:postgresql://db/shop?user=ann&password=a%26b,   password,        a&b",
  })
  void pgjdbcReadsWhatTheUrlMeans(String url, String key, String expected) {
    var database = new DatabaseUrl(url);
    assertThat(Driver.parseURL(database.jdbcUrl(), database.jdbcProperties()).getProperty(key))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://ann:secret@db/shop",
        "host=db password=secret",
        "postgres://ann:secret%@db/shop",
        "postgres://ann:secret/x@db/shop"
      })
  void aBadUrlIsRefusedWithoutShowingThePassword(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new DatabaseUrl(url))
        .withMessageContaining("URL")
        .withMessageNotContaining("secret");
  }
}
