#define _POSIX_C_SOURCE 200809L

#include "client.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define USAGE \
  "Usage: -c CONNECTION -s SQL [-p 0|1] [-k 0|1] [-n ITERATIONS] [-a] [-y] [-r] [-w WINDOW] | -v"

enum { BUFFER_BYTES = 64 * 1024, KEY_BYTES = 12 };

static const char ESCAPES[UCHAR_MAX + 1] = {
    ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\v'] = 'v',
    ['\f'] = 'f', ['\r'] = 'r', ['\\'] = '\\'};

Arguments arguments = {.print = true, .keep = true, .iterations = 1, .window = 1};

static char buffer[BUFFER_BYTES];
static size_t buffered;
static long long rows, bytes;

void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

void *allocate(size_t size) {
  void *memory = malloc(size);
  if (!memory) fail("Out of memory.");
  return memory;
}

bool has_key(void) { return strstr(arguments.sql, "$1") != NULL; }

char *sql_with(const char *key) {
  static char *text;
  const char *sql = arguments.sql, *mark = strstr(sql, "$1");
  size_t size = strlen(sql) + KEY_BYTES + sizeof "copy () to stdout";
  if (!text) text = allocate(size);
  snprintf(text, size, arguments.copy ? "copy (%.*s%s%s) to stdout" : "%.*s%s%s",
           (int)(mark ? (size_t)(mark - sql) : strlen(sql)), sql, mark ? key : "",
           mark ? mark + 2 : "");
  return text;
}

char *sql_for(int key) {
  char digits[KEY_BYTES];
  snprintf(digits, sizeof digits, "%d", key);
  return sql_with(digits);
}

static void flush(void) {
  if (fwrite(buffer, 1, buffered, stdout) != buffered) fail("Could not write the rows.");
  buffered = 0;
}

static void put(const char *text, size_t length) {
  while (length > BUFFER_BYTES - buffered) {
    size_t room = BUFFER_BYTES - buffered;
    memcpy(buffer + buffered, text, room);
    buffered += room;
    flush();
    text += room;
    length -= room;
  }
  memcpy(buffer + buffered, text, length);
  buffered += length;
}

static void put_escaped(const char *value, size_t length) {
  size_t plain = 0;
  for (size_t at = 0; at < length; at++) {
    char escape = ESCAPES[(unsigned char)value[at]];
    if (escape) {
      put(value + plain, at - plain);
      put((char[]){'\\', escape}, 2);
      plain = at + 1;
    }
  }
  put(value + plain, length - plain);
}

void put_value(int column, const char *value, size_t length) {
  if (value) bytes += length;
  if (!arguments.print) return;
  if (column > 0) put("\t", 1);
  if (value) {
    put_escaped(value, length);
  } else {
    put("\\N", 2);
  }
}

void end_row(void) {
  rows++;
  if (arguments.print) put("\n", 1);
}

void put_copy_row(const char *line, size_t length) {
  rows++;
  bytes += length;
  if (arguments.print) put(line, length);
}

static int number(const char *text, long least, long most) {
  char *end;
  long value = strtol(text, &end, 10);
  if (end == text || *end || value < least || value > most) fail(USAGE);
  return (int)value;
}

static void parse(int count, char **words) {
  for (int option; (option = getopt(count, words, "c:s:p:k:n:ayrw:v")) != -1;) {
    switch (option) {
      case 'c': arguments.connection = optarg; break;
      case 's': arguments.sql = optarg; break;
      case 'p': arguments.print = number(optarg, 0, 1); break;
      case 'k': arguments.keep = number(optarg, 0, 1); break;
      case 'n': arguments.iterations = number(optarg, 1, INT_MAX - 1); break;
      case 'a': arguments.row_by_row = true; break;
      case 'y': arguments.copy = true; break;
      case 'r': arguments.prepared = true; break;
      case 'w': arguments.window = number(optarg, 1, INT_MAX - 1); break;
      case 'v': print_version(); exit(EXIT_SUCCESS);
      default: fail(USAGE);
    }
  }
  if (optind < count || !arguments.connection || !arguments.sql) fail(USAGE);
  if (arguments.copy && (arguments.row_by_row || arguments.prepared)) {
    fail("-y goes with neither -a nor -r.");
  }
  if (arguments.window > 1 && (!arguments.prepared || !arguments.keep || arguments.row_by_row)) {
    fail("-w needs -r and -k 1, and does not go with -a.");
  }
}

static long long nanos(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int count, char **words) {
  long long start = nanos();
  parse(count, words);
  setvbuf(stdout, NULL, _IONBF, 0);
  int each = arguments.keep ? arguments.iterations : 1;
  for (int first = 1; first <= arguments.iterations; first += each) {
    open_connection();
    run_queries(first, first + each - 1);
    close_connection();
  }
  flush();
  fprintf(stderr, "rows=%lld bytes=%lld nanos=%lld\n", rows, bytes, nanos() - start);
  return EXIT_SUCCESS;
}
