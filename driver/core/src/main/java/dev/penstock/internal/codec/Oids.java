package dev.penstock.internal.codec;

/** The OIDs of the built-in types that the driver treats specially. They never change. */
public final class Oids {
  /** In a Parse, a type that the server is to infer. */
  public static final int INFERRED = 0;

  public static final int BOOL = 16;
  public static final int BYTEA = 17;
  public static final int INT8 = 20;
  public static final int INT2 = 21;
  public static final int INT4 = 23;
  public static final int TEXT = 25;
  public static final int OID = 26;
  public static final int TID = 27;
  public static final int JSON = 114;
  public static final int XML = 142;
  static final int POINT = 600;
  static final int LSEG = 601;
  static final int PATH = 602;
  static final int BOX = 603;
  static final int POLYGON = 604;
  static final int LINE = 628;
  public static final int FLOAT4 = 700;
  public static final int FLOAT8 = 701;
  static final int CIRCLE = 718;
  static final int MACADDR8 = 774;
  static final int MACADDR = 829;
  static final int MONEY = 790;
  static final int MONEY_ARRAY = 791;
  static final int INET = 869;
  public static final int BPCHAR = 1042;
  public static final int VARCHAR = 1043;
  public static final int DATE = 1082;
  public static final int TIME = 1083;
  public static final int TIMESTAMP = 1114;
  public static final int TIMESTAMPTZ = 1184;
  public static final int INTERVAL = 1186;
  public static final int TIMETZ = 1266;
  public static final int BIT = 1560;
  static final int BIT_ARRAY = 1561;
  static final int VARBIT = 1562;
  public static final int NUMERIC = 1700;
  public static final int REFCURSOR = 1790;
  public static final int RECORD = 2249;
  static final int UUID = 2950;

  private Oids() {}

  /** Reads an OID, which is unsigned, from its digits. */
  public static int parse(String digits) {
    return Integer.parseUnsignedInt(digits);
  }

  /** Whether it is one of the two built-in types that each connection must look up. */
  public static boolean isMoney(int oid) {
    return oid == MONEY || oid == MONEY_ARRAY;
  }
}
