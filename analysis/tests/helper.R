# Writes lines, or raw bytes, to a file of that name in a new directory.
input_file <- function(content, name = "in.csv", directory = tempfile()) {
  dir.create(directory, showWarnings = FALSE, recursive = TRUE)
  file <- file.path(directory, name)
  if (!is.raw(content)) content <- charToRaw(enc2utf8(paste0(content, "\n", collapse = "")))
  writeBin(content, file)
  file
}

read_load <- function(files, ...) read_results(files, ...)$load

read_lines <- function(...) read_load(input_file(c(...)))

study_of <- function(...) analyse(read_lines(...))

expect_refusal <- function(content, message) {
  expect_error(read_load(input_file(content)), paste0("in.csv", message), fixed = TRUE)
}

expect_says <- function(lines, text) expect_match(lines, text, fixed = TRUE, all = FALSE)

report_on <- function(files, out = tempfile(), ...) {
  c(make_report(read_results(files, ...), out), out = out)
}

written <- function(report, name) readLines(file.path(report$out, name), encoding = "UTF-8")

jtl_header <- paste0(
  "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,",
  "failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect"
)

# Rows in JMeter's default columns. Samples take turns among the threads.
csv_samples <- function(start, elapsed, label = "echo", ok = TRUE, threads = 2, message = "OK") {
  sprintf(
    '%.0f,%.0f,%s,%d,%s,G 1-%d,text,%s,"a, ""b""\nc",9,9,%d,%d,null,1,0,0',
    1.7e12 + start, elapsed, label, ifelse(ok, 200, 503), message, seq_along(start) %% threads + 1,
    tolower(ok), threads, threads
  )
}

jtl_file <- function(..., name = "in.jtl") input_file(c(jtl_header, csv_samples(...)), name)

# A table with three runs, 2% apart, around each of the given means.
table_around <- function(threads, ...) {
  runs <- lapply(list(...), function(means) rep(means, each = 3) * c(0.98, 1, 1.02))
  csv_lines(data.frame(threads = rep(threads, each = 3), runs, check.names = FALSE))
}

# The rows of a suite's results.csv. `rates` names the contenders, `cases` gives each case's
# factors by its name, and `speed` scales a row's rate. Turns swing together, and a little apart.
suite_rows <- function(suite, rates, cases = c(only = ""), turns = 9, noise = 0.01,
                       speed = function(rows) 1) {
  rows <- expand.grid(
    turn = seq_len(turns), contender = names(rates), case = names(cases), stringsAsFactors = FALSE
  )
  roles <- c(penstock = "penstock", limit = "limit", libpq = "reference", pgbench = "reference")
  role <- unname(roles[sub("-.*", "", rows$contender)])
  rows <- data.frame(
    format = 1, suite, rows, factors = unname(cases[rows$case]),
    role = replace(role, is.na(role), "peer"), setting = "", ranked = "true", unit = "queries",
    count = 100, cpu_us_each = 5, bytes_each = NA, round_trips_each = NA, wire_bytes_each = NA,
    median_us = NA, slowest_us = NA, startup_ms = NA, problem = "", version = "1.0",
    server = "15.4", machine = "Test CPU, 2 cores", failures = NA
  )
  swing <- rep(c(1, 0.7, 1.3), length.out = turns)[rows$turn] * exp(rnorm(nrow(rows), 0, noise))
  rows$per_second <- unname(rates[rows$contender]) * swing * speed(rows)
  rows
}

# A case for each combination of levels.
product_of <- function(...) {
  levels <- expand.grid(..., stringsAsFactors = FALSE)
  factors <- do.call(paste, c(unname(Map(paste0, names(levels), "=", levels)), sep = ";"))
  setNames(factors, do.call(paste, c(unname(levels), sep = "-")))
}

# Replaces a contender's turns in a case with a problem.
with_problem <- function(rows, case, contender, problem) {
  hit <- rows$case == case & rows$contender == contender
  rows$problem[hit] <- problem
  rows[hit, c("count", "per_second", "cpu_us_each")] <- NA
  rows[!hit | rows$turn == 1, ]
}

results_file <- function(rows) input_file(csv_lines(rows), "results.csv")

suite_from <- function(rows) read_results(results_file(rows))$suite

run_report <- function(..., directory = tempdir()) {
  script <- normalizePath("../report")
  streams <- c(tempfile(), tempfile())
  previous <- setwd(directory)
  on.exit(setwd(previous))
  arguments <- shQuote(c("LC_ALL=C", script, ...))
  status <- system2("env", arguments, stdout = streams[1], stderr = streams[2])
  printed <- lapply(streams, readLines, encoding = "UTF-8")
  list(status = status, output = printed[[1]], errors = printed[[2]])
}
