package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** A JVM zone and locale, and session settings that change how the server prints values. */
enum Environment {
  PLAIN("UTC", "en-US", "UTC", "postgres", "hex", "ISO, MDY"),
  VERBOSE("Pacific/Chatham", "tr-TR", "Europe/Amsterdam", "postgres_verbose", "escape", "ISO, DMY"),
  STANDARD("America/Sao_Paulo", "ar-EG", "America/St_Johns", "sql_standard", "escape", "ISO, YMD"),
  GERMAN("Pacific/Kiritimati", "de-DE", "Asia/Kathmandu", "iso_8601", "hex", "German"),
  SQL("Asia/Tehran", "th-TH-u-nu-thai", "Asia/Kolkata", "sql_standard", "escape", "SQL, DMY"),
  POSTGRES("Africa/Monrovia", "sv-SE", "America/Lima", "postgres", "hex", "Postgres, MDY");

  private final TimeZone jvmZone;
  private final Locale locale;
  private final Map<String, String> settings;

  Environment(
      String jvmZone, String locale, String zone, String intervals, String bytea, String dates) {
    this.jvmZone = TimeZone.getTimeZone(jvmZone);
    this.locale = Locale.forLanguageTag(locale);
    this.settings =
        Map.of(
            "TimeZone",
            zone,
            "IntervalStyle",
            intervals,
            "bytea_output",
            bytea,
            "DateStyle",
            dates);
  }

  /** Puts the JVM and the test's connection in this environment, until the test ends. */
  void enter(Fixture test, Database.Builder builder) {
    TimeZone zoneBefore = TimeZone.getDefault();
    Locale localeBefore = Locale.getDefault();
    test.closeAfterTest(
        () -> {
          TimeZone.setDefault(zoneBefore);
          Locale.setDefault(localeBefore);
        });
    TimeZone.setDefault(jvmZone);
    Locale.setDefault(locale);
    settings.forEach(builder::setting);
    test.db = test.open(builder);
    assertThat(test.one(String.class, "show DateStyle")).startsWith(settings.get("DateStyle"));
  }
}
