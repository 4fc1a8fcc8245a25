package dev.penstock.changes;

/** A table's name as the catalogue had it at the time of a change, without quotes. */
public record Table(String schema, String name) {
  @Override
  public String toString() {
    return schema + "." + name;
  }
}
