package dev.penstock.benchmarks.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Records to and from pgjdbc, which has no mapping of its own. */
final class JdbcRecords {
  private static final int COPY_CHUNK_CHARS = 1 << 16;
  private static final Cells<ResultSet, SQLException> CELLS =
      new Cells<>() {
        @Override
        public <T> T get(ResultSet row, int index, Class<T> type) throws SQLException {
          return row.getObject(index + 1, type);
        }

        @Override
        public String text(ResultSet row, int index) throws SQLException {
          return row.getString(index + 1);
        }

        @Override
        public int int4(ResultSet row, int index) throws SQLException {
          return row.getInt(index + 1);
        }

        @Override
        public long int8(ResultSet row, int index) throws SQLException {
          return row.getLong(index + 1);
        }

        @Override
        public double float8(ResultSet row, int index) throws SQLException {
          return row.getDouble(index + 1);
        }

        @Override
        public boolean bool(ResultSet row, int index) throws SQLException {
          return row.getBoolean(index + 1);
        }

        @Override
        public BigDecimal numeric(ResultSet row, int index) throws SQLException {
          return row.getBigDecimal(index + 1);
        }

        @Override
        public int[] int4Array(ResultSet row, int index) throws SQLException {
          return Cells.unboxed((Integer[]) row.getArray(index + 1).getArray());
        }
      };

  private JdbcRecords() {}

  /** Runs a query whose columns are the table's. */
  static List<Record> read(PreparedStatement query, Table table) throws SQLException {
    var records = new ArrayList<Record>();
    try (ResultSet rows = query.executeQuery()) {
      while (rows.next()) {
        records.add(table.read(CELLS, rows));
      }
    }
    return records;
  }

  /** Returns the number of counts, since a rewritten batch does not tell what they are. */
  static int insert(PreparedStatement insert, List<Table.Mixed> records) throws SQLException {
    for (Table.Mixed item : records) {
      insert.setInt(1, item.id());
      insert.setLong(2, item.serial());
      insert.setDouble(3, item.weight());
      insert.setBoolean(4, item.active());
      insert.setString(5, item.name());
      insert.setBigDecimal(6, item.price());
      insert.setObject(7, item.token());
      insert.setObject(8, item.due());
      insert.setObject(9, item.seen());
      insert.addBatch();
    }
    return insert.executeBatch().length;
  }

  /** Sends CSV in chunks, so that the server parses one while the next is written. */
  static int copy(Connection connection, List<Table.Mixed> records) throws SQLException {
    CopyIn copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("copy " + Sql.RECORDS + " from stdin csv");
    var csv = new StringBuilder();
    for (Table.Mixed item : records) {
      csv.append(item.id()).append(',').append(item.serial()).append(',');
      csv.append(item.weight()).append(',').append(item.active()).append(',');
      csv.append('"').append(item.name().replace("\"", "\"\"")).append("\",");
      csv.append(item.price()).append(',').append(item.token()).append(',');
      csv.append(item.due()).append(',').append(item.seen()).append('\n');
      if (csv.length() >= COPY_CHUNK_CHARS) {
        send(csv, copy);
      }
    }
    send(csv, copy);
    return Math.toIntExact(copy.endCopy());
  }

  private static void send(StringBuilder csv, CopyIn copy) throws SQLException {
    byte[] bytes = csv.toString().getBytes(UTF_8);
    copy.writeToCopy(bytes, 0, bytes.length);
    csv.setLength(0);
  }
}
