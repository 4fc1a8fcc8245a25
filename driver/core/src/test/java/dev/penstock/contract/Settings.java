package dev.penstock.contract;

import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Stages.await;

import java.util.List;
import java.util.TimeZone;
import jdk.incubator.sql2.Session;

/** Session settings that change how the server prints values, each with an awkward JVM zone. */
enum Settings {
  PLAIN("UTC", "UTC", "postgres", "hex"),
  VERBOSE("Pacific/Chatham", "Europe/Amsterdam", "postgres_verbose", "escape"),
  SQL_STANDARD("America/Sao_Paulo", "America/St_Johns", "sql_standard", "escape"),
  ISO("Pacific/Kiritimati", "Asia/Kathmandu", "iso_8601", "hex");

  private final String jvmZone;
  private final List<String> assignments;

  Settings(String jvmZone, String sessionZone, String intervalStyle, String byteaOutput) {
    this.jvmZone = jvmZone;
    assignments =
        List.of(
            "TimeZone = '" + sessionZone + "'",
            "IntervalStyle = " + intervalStyle,
            "bytea_output = " + byteaOutput);
  }

  /** Puts the settings in force. Closing the result restores the JVM's zone. */
  AutoCloseable applyTo(Session session) {
    assignments.forEach(assignment -> await(execute(session, "set " + assignment)));
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(jvmZone));
    return () -> TimeZone.setDefault(before);
  }
}
