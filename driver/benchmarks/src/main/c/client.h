/* What the C clients of the interfaces suite share: client.c has the arguments, the loop and the
 * output, and each interface supplies the functions at the end. */
#ifndef CLIENT_H
#define CLIENT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *connection; /* -c */
  const char *sql;        /* -s, in which one $1 may stand for the iteration's number */
  bool print;             /* -p */
  bool keep;              /* -k */
  int iterations;         /* -n */
  bool row_by_row;        /* -a */
  bool copy;              /* -y */
  bool prepared;          /* -r */
  int window;             /* -w: queries in flight */
} Arguments;

extern Arguments arguments;

_Noreturn void fail(const char *message);
void *allocate(size_t bytes);

bool has_key(void);

/* The SQL with this text for its $1, and inside a COPY under -y. Valid until the next call. */
char *sql_with(const char *key);
char *sql_for(int key);

/* Rows are counted, and under -p 1 printed in COPY's text format. A null pointer is a NULL. */
void put_value(int column, const char *value, size_t length);
void end_row(void);
void put_copy_row(const char *line, size_t length);

void print_version(void);
void open_connection(void);
void run_queries(int first_key, int last_key);
void close_connection(void);

#endif
