/* The libpq client. -c takes any of libpq's connection strings. */
#include <libpq-fe.h>
#include <stdio.h>

#include "client.h"

static const char STATEMENT[] = "s";

static PGconn *connection;

static void require(bool succeeded) {
  if (!succeeded) fail(PQerrorMessage(connection));
}

static void expect(PGresult *result, ExecStatusType status) {
  require(PQresultStatus(result) == status);
  PQclear(result);
}

void print_version(void) { printf("%d.%d\n", PQlibVersion() / 10000, PQlibVersion() % 10000); }

void open_connection(void) {
  /* The connection string is expanded in place of dbname. Looking for a Kerberos ticket would
   * slow every connection. */
  const char *keys[] = {"client_encoding", "gssencmode", "dbname", NULL};
  const char *values[] = {"UTF8", "disable", arguments.connection, NULL};
  connection = PQconnectdbParams(keys, values, true);
  require(PQstatus(connection) == CONNECTION_OK);
  if (arguments.prepared) {
    expect(PQprepare(connection, STATEMENT, arguments.sql, 0, NULL), PGRES_COMMAND_OK);
  }
}

static void send_query(int key) {
  if (arguments.prepared) {
    char digits[12];
    const char *values[] = {digits};
    snprintf(digits, sizeof digits, "%d", key);
    require(PQsendQueryPrepared(connection, STATEMENT, has_key(), values, NULL, NULL, 0));
  } else {
    require(PQsendQuery(connection, sql_for(key)));
  }
  if (arguments.row_by_row) require(PQsetSingleRowMode(connection));
  /* As with the other methods, each query is a transaction of its own. */
  if (arguments.window > 1) require(PQpipelineSync(connection));
}

static void put_rows(const PGresult *result) {
  int rows = PQntuples(result), columns = PQnfields(result);
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      int length = PQgetlength(result, row, column);
      bool is_null = length == 0 && PQgetisnull(result, row, column);
      put_value(column, is_null ? NULL : PQgetvalue(result, row, column), length);
    }
    end_row();
  }
}

static void put_copy_rows(void) {
  char *line;
  int length;
  while ((length = PQgetCopyData(connection, &line, false)) > 0) {
    put_copy_row(line, length);
    PQfreemem(line);
  }
  require(length == -1);
}

static void read_results(void) {
  for (PGresult *result; (result = PQgetResult(connection)); PQclear(result)) {
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COPY_OUT) {
      put_copy_rows();
    } else if (status != PGRES_COMMAND_OK) {
      require(status == PGRES_TUPLES_OK || status == PGRES_SINGLE_TUPLE);
      put_rows(result);
    }
  }
  if (arguments.window > 1) expect(PQgetResult(connection), PGRES_PIPELINE_SYNC);
}

void run_queries(int first_key, int last_key) {
  if (arguments.window > 1) require(PQenterPipelineMode(connection));
  for (int key = first_key, unsent = first_key; key <= last_key; key++) {
    while (unsent <= last_key && unsent - key < arguments.window) send_query(unsent++);
    read_results();
  }
}

void close_connection(void) { PQfinish(connection); }
