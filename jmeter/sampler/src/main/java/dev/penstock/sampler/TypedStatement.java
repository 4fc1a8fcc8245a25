package dev.penstock.sampler;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A statement as each driver takes it. Both have a parameter for each use of a placeholder. */
record TypedStatement(
    String penstockSql, String jdbcSql, List<Parameter> parameters, boolean returnsRows) {
  /** {@code typeOf} gives the SQL type of a column of the arguments. */
  static TypedStatement of(SqlFile.Statement statement, IntFunction<String> typeOf) {
    var penstock = new StringBuilder();
    var jdbc = new StringBuilder();
    var parameters = new ArrayList<Parameter>();
    for (SqlFile.Piece piece : statement.pieces()) {
      if (piece instanceof SqlFile.Text text) {
        penstock.append(text.sql());
        jdbc.append(text.isQuoted() ? text.sql() : text.sql().replace("?", "??"));
      } else if (piece instanceof SqlFile.Placeholder placeholder) {
        var parameter = new Parameter(placeholder.column(), typeOf.apply(placeholder.column()));
        parameters.add(parameter);
        penstock.append(' ').append(parameter.typed("$" + parameters.size()));
        jdbc.append(' ').append(parameter.typed("?"));
      }
    }
    return new TypedStatement(penstock.toString(), jdbc.toString(), parameters, false);
  }

  TypedStatement withRows() {
    return new TypedStatement(penstockSql, jdbcSql, parameters, true);
  }

  @Nullable Object[] argumentsIn(ArgumentFile.Line line) {
    @Nullable Object[] arguments = new Object[parameters.size()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = parameters.get(i).valueIn(line);
    }
    return arguments;
  }
}
