package dev.penstock.sampler;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * Asks the server whether the SQL is valid, what types it takes and whether it writes. All of it
 * happens in read-only transactions, which are rolled back.
 */
record Inspection(Connection connection, ArgumentFile arguments) {
  private static final String TYPES =
      """
      select format_type(type, -1)
      from pg_prepared_statements, unnest(parameter_types) with ordinality as p(type, n)
      where name = 'penstock_inspection' order by n
      """;

  List<TypedStep> check(List<SqlFile.Step> steps) throws SQLException {
    connection.setAutoCommit(false);
    var checked = new ArrayList<TypedStep>();
    boolean hasWritten = false;
    for (SqlFile.Step step : steps) {
      var statements = new ArrayList<TypedStatement>();
      boolean writes = false;
      for (SqlFile.Statement statement : step.statements()) {
        execute("set transaction read only");
        TypedStatement typed = describe(statement);
        checkArguments(typed);
        writes |= writes(typed, statement.place(), hasWritten);
        hasWritten |= writes;
        statements.add(typed);
        connection.rollback();
      }
      checked.add(new TypedStep(step.name(), step.isTransaction(), writes, statements));
    }
    return checked;
  }

  private TypedStatement describe(SqlFile.Statement statement) throws SQLException {
    var columns = new ArrayList<Integer>();
    var sql = new StringBuilder("prepare penstock_inspection as ");
    for (SqlFile.Piece piece : statement.pieces()) {
      if (piece instanceof SqlFile.Text text) {
        sql.append(text.sql());
      } else if (piece instanceof SqlFile.Placeholder placeholder) {
        if (!columns.contains(placeholder.column())) {
          columns.add(placeholder.column());
        }
        sql.append(" $").append(columns.indexOf(placeholder.column()) + 1);
      }
    }
    try {
      execute(sql.toString());
    } catch (SQLException e) {
      boolean mayBeJdbc =
          "42601".equals(e.getSQLState())
              && statement.pieces().contains(new SqlFile.Text("?", false));
      throw new SqlLoadException(
          "%s: the server refuses this statement: %s (%s). %s"
              .formatted(
                  statement.place(),
                  PgjdbcDriver.messageOf(e),
                  e.getSQLState(),
                  mayBeJdbc ? "In place of ?, write :name or $1." : "Correct it."));
    }
    var types = new ArrayList<String>();
    try (Statement query = connection.createStatement();
        ResultSet rows = query.executeQuery(TYPES)) {
      while (rows.next()) {
        types.add(rows.getString(1));
      }
    }
    execute("deallocate penstock_inspection");
    var typed = TypedStatement.of(statement, column -> types.get(columns.indexOf(column)));
    try (PreparedStatement prepared = connection.prepareStatement(typed.jdbcSql())) {
      return prepared.getMetaData() == null ? typed : typed.withRows();
    }
  }

  private void checkArguments(TypedStatement statement) {
    for (Parameter parameter : statement.parameters()) {
      for (ArgumentFile.Line line : arguments.lines()) {
        try {
          parameter.valueIn(line);
        } catch (IllegalArgumentException e) {
          throw new SqlLoadException(
              "%s, line %s: column %s is not of the type %s. Write it as in SQL, with no grouping of digits."
                  .formatted(
                      arguments.name(), line.number(), parameter.column() + 1, parameter.type()));
        }
      }
    }
  }

  private boolean writes(TypedStatement statement, String place, boolean followsWrite) {
    try {
      PgjdbcDriver.run(connection, statement, arguments.lines().get(0));
      return false;
    } catch (SQLException e) {
      // It may need the rows that an earlier statement would have written, and may then write too.
      if (Writes.READ_ONLY_TRANSACTION.equals(e.getSQLState()) || followsWrite) {
        return true;
      }
      throw new SqlLoadException(
          "%s: the statement fails with %s. Run it in psql with the first row of arguments to see why."
              .formatted(place, PgjdbcDriver.failureOf(e).description()));
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }
}
