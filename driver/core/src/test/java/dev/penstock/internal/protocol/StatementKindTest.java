package dev.penstock.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementKindTest {
  @ParameterizedTest
  @CsvSource({
    "SELECT 1, QUERY",
    "'  ((select 1) union (select 2))', QUERY",
    "'-- fetch\nwith t as (select 1) table t', QUERY",
    "'/* a /* nested */ fetch */ insert into t default values', QUERY",
    "'/* select */ fetch all from c', UTILITY",
    "'-- select', UTILITY",
    "'/* select', UTILITY",
    "'', UTILITY",
    "execute p, UTILITY",
    "copy t from stdin, COPY",
    "DEALLOCATE ALL, INVALIDATION",
    "set time zone UTC, INVALIDATION",
    "call p(), PROCEDURE",
    "deallocate ball, UTILITY",
    "set local DateStyle = German, FORMAT_SETTING",
    "set search_path = public, UTILITY"
  })
  void goesByTheFirstWord(String sql, StatementKind kind) {
    assertThat(StatementKind.of(sql)).isEqualTo(kind);
  }
}
