/* The ODBC client. -c takes a connection string for psqlODBC's ANSI driver, which passes UTF-8 on
 * as it is. */
#define _POSIX_C_SOURCE 200809L

#include <sql.h>
#include <sqlext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

/* Rows are fetched in blocks into bound columns, which is ODBC's fastest way but needs limits. */
enum { BLOCK_ROWS = 64, MAX_COLUMNS = 32, VALUE_BYTES = 1000 };

static const char SETTINGS[] = "LFConversion=0;UpdatableCursors=0;";
static const char CURSOR[] = "UseDeclareFetch=1;Fetch=10000;";

static SQLHENV environment;
static SQLHDBC connection;
static SQLHSTMT statement;

static char values[MAX_COLUMNS][BLOCK_ROWS][VALUE_BYTES];
static SQLLEN lengths[MAX_COLUMNS][BLOCK_ROWS];
static SQLULEN fetched;
static SQLINTEGER bound_key;

static void require(SQLRETURN outcome, SQLSMALLINT kind, SQLHANDLE handle) {
  if (SQL_SUCCEEDED(outcome)) return;
  SQLCHAR state[SQL_SQLSTATE_SIZE + 1], message[SQL_MAX_MESSAGE_LENGTH] = "An ODBC call failed.";
  SQLGetDiagRec(kind, handle, 1, state, NULL, message, sizeof message, NULL);
  fail((char *)message);
}

static void on_connection(SQLRETURN outcome) { require(outcome, SQL_HANDLE_DBC, connection); }

static void on_statement(SQLRETURN outcome) { require(outcome, SQL_HANDLE_STMT, statement); }

/* Only a connection knows its driver, so -c must come before -v. */
void print_version(void) {
  char version[32];
  if (!arguments.connection) fail("Give -c before -v.");
  open_connection();
  on_connection(SQLGetInfo(connection, SQL_DRIVER_VER, version, sizeof version, NULL));
  puts(version);
  close_connection();
}

static void create_handles(void) {
  /* The driver has no setting for the encoding, but the libpq beneath it has. */
  setenv("PGCLIENTENCODING", "UTF8", true);
  setenv("PGGSSENCMODE", "disable", true);
  require(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &environment), SQL_HANDLE_ENV, NULL);
  require(SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0),
          SQL_HANDLE_ENV, environment);
  require(SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection), SQL_HANDLE_ENV, environment);
}

void open_connection(void) {
  if (!environment) create_handles();
  size_t size = sizeof SETTINGS + sizeof CURSOR + strlen(arguments.connection);
  char *text = allocate(size);
  snprintf(text, size, "%s%s%s", SETTINGS, arguments.row_by_row ? CURSOR : "",
           arguments.connection);
  on_connection(SQLDriverConnect(connection, NULL, (SQLCHAR *)text, SQL_NTS, NULL, 0, NULL,
                                 SQL_DRIVER_NOPROMPT));
  free(text);
  on_connection(SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement));
  on_statement(SQLSetStmtAttr(statement, SQL_ATTR_ROW_ARRAY_SIZE, (SQLPOINTER)BLOCK_ROWS, 0));
  on_statement(SQLSetStmtAttr(statement, SQL_ATTR_ROWS_FETCHED_PTR, &fetched, 0));
}

static void prepare(void) {
  on_statement(SQLPrepare(statement, (SQLCHAR *)sql_with("?"), SQL_NTS));
  if (has_key()) {
    on_statement(SQLBindParameter(statement, 1, SQL_PARAM_INPUT, SQL_C_SLONG, SQL_INTEGER, 0, 0,
                                  &bound_key, 0, NULL));
  }
}

static int bind_columns(void) {
  SQLSMALLINT columns;
  on_statement(SQLNumResultCols(statement, &columns));
  if (columns > MAX_COLUMNS) fail("The result has too many columns. Raise MAX_COLUMNS.");
  for (int i = 0; i < columns; i++) {
    on_statement(SQLBindCol(statement, i + 1, SQL_C_CHAR, values[i], VALUE_BYTES, lengths[i]));
  }
  return columns;
}

static void put_rows(int columns) {
  for (SQLRETURN outcome; (outcome = SQLFetch(statement)) != SQL_NO_DATA;) {
    on_statement(outcome);
    for (SQLULEN row = 0; row < fetched; row++) {
      for (int column = 0; column < columns; column++) {
        SQLLEN length = lengths[column][row];
        if (length >= VALUE_BYTES || length == SQL_NO_TOTAL) {
          fail("A value is too long. Raise VALUE_BYTES.");
        }
        put_value(column, length == SQL_NULL_DATA ? NULL : values[column][row], length);
      }
      end_row();
    }
  }
  on_statement(SQLFreeStmt(statement, SQL_CLOSE));
}

void run_queries(int first_key, int last_key) {
  if (arguments.copy || arguments.window > 1) fail("ODBC has neither COPY nor pipelines.");
  if (arguments.prepared) prepare();
  int columns = 0;
  for (int key = first_key; key <= last_key; key++) {
    bound_key = key;
    on_statement(arguments.prepared ? SQLExecute(statement)
                                    : SQLExecDirect(statement, (SQLCHAR *)sql_for(key), SQL_NTS));
    if (key == first_key) columns = bind_columns();
    put_rows(columns);
  }
}

void close_connection(void) {
  on_statement(SQLFreeHandle(SQL_HANDLE_STMT, statement));
  on_connection(SQLDisconnect(connection));
}
