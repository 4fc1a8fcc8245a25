package dev.penstock.internal.codec;

import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.number.FloatCodec;
import dev.penstock.internal.codec.number.IntegerCodec;
import dev.penstock.internal.codec.number.MoneyCodec;
import dev.penstock.internal.codec.number.MoneyFormat;
import dev.penstock.internal.codec.number.NumericCodec;
import dev.penstock.internal.codec.other.BooleanCodec;
import dev.penstock.internal.codec.other.GeometryCodecs;
import dev.penstock.internal.codec.other.InetCodec;
import dev.penstock.internal.codec.other.MacAddressCodec;
import dev.penstock.internal.codec.other.UuidCodec;
import dev.penstock.internal.codec.string.BitsCodec;
import dev.penstock.internal.codec.string.ByteaCodec;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.codec.time.DateCodec;
import dev.penstock.internal.codec.time.IntervalCodec;
import dev.penstock.internal.codec.time.TimeCodec;
import dev.penstock.internal.codec.time.TimeTzCodec;
import dev.penstock.internal.codec.time.TimestampCodec;
import dev.penstock.internal.codec.time.TimestampTzCodec;
import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import jdk.incubator.sql2.AdbaType;
import org.jspecify.annotations.Nullable;

/** The types whose OIDs are the same on every server, and so need no lookup. */
public final class BuiltInTypes {
  /** SQL's own names, and pgjdbc's where they differ from PostgreSQL's. */
  private static final Map<String, String> ALIASES =
      Map.ofEntries(
          Map.entry("boolean", "bool"),
          Map.entry("smallint", "int2"),
          Map.entry("int", "int4"),
          Map.entry("integer", "int4"),
          Map.entry("bigint", "int8"),
          Map.entry("real", "float4"),
          Map.entry("float", "float8"),
          Map.entry("double precision", "float8"),
          Map.entry("decimal", "numeric"),
          Map.entry("character", "bpchar"),
          Map.entry("character varying", "varchar"),
          Map.entry("bit varying", "varbit"),
          Map.entry("time without time zone", "time"),
          Map.entry("time with time zone", "timetz"),
          Map.entry("timestamp without time zone", "timestamp"),
          Map.entry("timestamp with time zone", "timestamptz"),
          Map.entry("ref_cursor", "refcursor"));

  /** The type of a parameter that is left for the server to infer. */
  public final PgType inferred;

  private final TypeSettings settings;
  private final Map<Integer, PgType> byOid = new HashMap<>();
  private final Map<Integer, PgType> arrays = new HashMap<>();
  private final Map<String, PgType> byName = new TreeMap<>();
  private final PgType oneBit;

  BuiltInTypes(TypeSettings settings) {
    this.settings = settings;
    inferred = PgType.opaque(id(Oids.INFERRED, "other"), settings);
    oneBit =
        new PgType(id(Oids.BIT, "bit"), new BitsCodec(), Boolean.class, AdbaType.BIT, settings);
    addNumbers();
    addTimes();
    addText();
    addOthers();
    addRanges();
    addOpaque();
  }

  private void addNumbers() {
    add("int2", Oids.INT2, 1005, IntegerCodec.INT2, Short.class, AdbaType.SMALLINT);
    add("int4", Oids.INT4, 1007, IntegerCodec.INT4, Integer.class, AdbaType.INTEGER);
    add("int8", Oids.INT8, 1016, IntegerCodec.INT8, Long.class, AdbaType.BIGINT);
    add("oid", Oids.OID, 1028, IntegerCodec.OID, Long.class, AdbaType.BIGINT);
    add("float4", Oids.FLOAT4, 1021, FloatCodec.FLOAT4, Float.class, AdbaType.REAL);
    add("float8", Oids.FLOAT8, 1022, FloatCodec.FLOAT8, Double.class, AdbaType.DOUBLE);
    add("numeric", Oids.NUMERIC, 1231, new NumericCodec(), BigDecimal.class, AdbaType.NUMERIC);
    // A placeholder, until the connection's catalogue has looked up the format under its
    // lc_monetary.
    MoneyCodec money = new MoneyCodec(MoneyFormat.PLAIN);
    add("money", Oids.MONEY, Oids.MONEY_ARRAY, money, BigDecimal.class, null);
  }

  private void addTimes() {
    add("date", Oids.DATE, 1182, new DateCodec(), LocalDate.class, AdbaType.DATE);
    add("time", Oids.TIME, 1183, new TimeCodec(), LocalTime.class, AdbaType.TIME);
    add(
        "timetz",
        Oids.TIMETZ,
        1270,
        new TimeTzCodec(),
        OffsetTime.class,
        AdbaType.TIME_WITH_TIME_ZONE);
    add(
        "timestamp",
        Oids.TIMESTAMP,
        1115,
        new TimestampCodec(),
        LocalDateTime.class,
        AdbaType.TIMESTAMP);
    add(
        "timestamptz",
        Oids.TIMESTAMPTZ,
        1185,
        new TimestampTzCodec(),
        OffsetDateTime.class,
        AdbaType.TIMESTAMP_WITH_TIME_ZONE);
    add("interval", Oids.INTERVAL, 1187, new IntervalCodec(), Interval.class, null);
  }

  private void addText() {
    add("text", Oids.TEXT, 1009, TextCodec.CHARACTERS, AdbaType.LONG_VARCHAR);
    add("varchar", Oids.VARCHAR, 1015, TextCodec.CHARACTERS, AdbaType.VARCHAR);
    add("bpchar", Oids.BPCHAR, 1014, TextCodec.CHARACTERS, AdbaType.CHAR);
    add("name", 19, 1003, TextCodec.CHARACTERS, AdbaType.VARCHAR);
    add("refcursor", Oids.REFCURSOR, 2201, TextCodec.CHARACTERS, AdbaType.REF_CURSOR);
    add("json", Oids.JSON, 199, new JsonTextCodec(false), null);
    add("jsonb", 3802, 3807, new JsonTextCodec(true), null);
    // In binary the server would decode xml by the encoding that the document declares.
    add("xml", Oids.XML, 143, TextCodec.OPAQUE, AdbaType.SQLXML);
    add("tid", Oids.TID, 1010, TextCodec.OPAQUE, AdbaType.ROWID);
    // Nothing says beforehand whether the fields of an anonymous record have a binary form.
    add("record", Oids.RECORD, 2287, TextCodec.OPAQUE, AdbaType.STRUCT);
  }

  private void addOthers() {
    add("bool", Oids.BOOL, 1000, new BooleanCodec(), Boolean.class, AdbaType.BOOLEAN);
    add("bytea", Oids.BYTEA, 1001, new ByteaCodec(), byte[].class, AdbaType.VARBINARY);
    add("uuid", Oids.UUID, 2951, new UuidCodec(), UUID.class, null);
    add("bit", Oids.BIT, Oids.BIT_ARRAY, new BitsCodec(), AdbaType.BIT);
    add("varbit", Oids.VARBIT, 1563, new BitsCodec(), null);
    add("inet", Oids.INET, 1041, new InetCodec(false), null);
    add("cidr", 650, 651, new InetCodec(true), null);
    add("macaddr", Oids.MACADDR, 1040, new MacAddressCodec(6), null);
    add("macaddr8", Oids.MACADDR8, 775, new MacAddressCodec(8), null);
    add("point", Oids.POINT, 1017, GeometryCodecs.POINT, null);
    add("line", Oids.LINE, 629, GeometryCodecs.LINE, null);
    add("lseg", Oids.LSEG, 1018, GeometryCodecs.SEGMENT, null);
    add("box", Oids.BOX, 1020, GeometryCodecs.BOX, null);
    add("path", Oids.PATH, 1019, GeometryCodecs.PATH, null);
    add("polygon", Oids.POLYGON, 1027, GeometryCodecs.POLYGON, null);
    add("circle", Oids.CIRCLE, 719, GeometryCodecs.CIRCLE, null);
  }

  private void addRanges() {
    addRange("int4", Oids.INT4, 3904, 4451, 6150);
    addRange("int8", Oids.INT8, 3926, 4536, 6157);
    addRange("num", Oids.NUMERIC, 3906, 4532, 6151);
    addRange("ts", Oids.TIMESTAMP, 3908, 4533, 6152);
    addRange("tstz", Oids.TIMESTAMPTZ, 3910, 4534, 6153);
    addRange("date", Oids.DATE, 3912, 4535, 6155);
  }

  private void addRange(String prefix, int subtype, int oid, int multiOid, int multiArrayOid) {
    RangeCodec range = new RangeCodec(get(subtype));
    add(prefix + "range", oid, oid + 1, range, null);
    add(prefix + "multirange", multiOid, multiArrayOid, new MultirangeCodec(get(oid)), null);
  }

  /** Each has a name, an OID and its array's, or 0 if it has none. */
  private void addOpaque() {
    String table =
        """
        char 18 1002, int2vector 22 1006, oidvector 30 1013, xid 28 1011, xid8 5069 271,
        cid 29 1012, aclitem 1033 1034, pg_lsn 3220 3221, pg_snapshot 5038 5039,
        txid_snapshot 2970 2949, tsvector 3614 3643, tsquery 3615 3645, jsonpath 4072 4073,
        regproc 24 1008, regprocedure 2202 2207, regoper 2203 2208, regoperator 2204 2209,
        regclass 2205 2210, regtype 2206 2211, regconfig 3734 3735, regdictionary 3769 3770,
        regnamespace 4089 4090, regrole 4096 4097, regcollation 4191 4192, cstring 2275 1263,
        pg_node_tree 194 0, unknown 705 0, anyarray 2277 0, void 2278 0\
        """;
    for (String entry : table.split(",", -1)) {
      String[] words = entry.strip().split(" ", -1);
      add(words[0], Oids.parse(words[1]), Oids.parse(words[2]), TextCodec.OPAQUE, null);
    }
  }

  private void add(String name, int oid, int arrayOid, Codec<?> codec, @Nullable AdbaType adba) {
    add(name, oid, arrayOid, codec, String.class, adba);
  }

  private void add(
      String name, int oid, int arrayOid, Codec<?> codec, Class<?> java, @Nullable AdbaType adba) {
    PgType type = new PgType(id(oid, name), codec, java, adba, settings);
    byOid.put(oid, type);
    byName.put(name, type);
    if (arrayOid != 0) {
      PgType array = type.array(id(arrayOid, "_" + name), oid == Oids.BOX ? ';' : ',');
      byOid.put(arrayOid, array);
      arrays.put(oid, array);
    }
  }

  private static PgType.Id id(int oid, String name) {
    return new PgType.Id(oid, "pg_catalog", name);
  }

  public @Nullable PgType find(int oid) {
    return byOid.get(oid);
  }

  /** Finds int4, integer, int4[], _int4 or pgjdbc's INT4_ARRAY, in any case. */
  public @Nullable PgType find(String name) {
    String folded = name.strip().toLowerCase(Locale.ROOT).replaceFirst("^pg_catalog\\.", "");
    String element = folded.replaceFirst("^_|_array$|\\[]$", "");
    PgType type = byName.get(ALIASES.getOrDefault(element, element));
    return type == null || element.equals(folded) ? type : arrays.get(type.oid);
  }

  /** The type of an OID, or one that stands in until the catalogue knows it. */
  public PgType get(int oid) {
    PgType type = find(oid);
    if (type != null) {
      return type;
    }
    String name = "type " + Integer.toUnsignedString(oid);
    return oid == Oids.INFERRED ? inferred : PgType.opaque(new PgType.Id(oid, "", name), settings);
  }

  public PgType arrayOf(int elementOid) {
    return Objects.requireNonNull(arrays.get(elementOid));
  }

  /** The type as a column with this modifier has it: bit(1) reads as Boolean. */
  public PgType modified(PgType type, int modifier) {
    if (modifier == 1 && type.oid == Oids.BIT_ARRAY) {
      return oneBit.array(id(type.oid, "_bit"), ',');
    }
    return modifier == 1 && type.oid == Oids.BIT ? oneBit : type;
  }

  /** The names of the types that are not arrays, in order. */
  Set<String> names() {
    return byName.keySet();
  }
}
