# JMeter's result files, checked, as a table with a row per sample.

# Each field's CSV heading, named by its XML attribute. jmeter/run adds the last three to its own.
jtl_fields <- c(
  ts = "timestamp", t = "elapsed", lb = "label", tn = "threadname", s = "success",
  rc = "responsecode", rm = "responsemessage", ng = "grpthreads", na = "allthreads",
  sc = "samplecount", "sweepseries", "sweeprun", "sweeprate"
)
jtl_text_fields <- c("label", "threadname", "responsecode", "responsemessage", "sweepseries")

no_samples <- "this JMeter file has no samples"

# JMeter knows a transaction controller's sample by this message.
transaction_message <- "Number of samples in transaction"

# The `samples` and `notes` of one file.
read_jtl <- function(input) {
  read <- if (is.null(input$layout)) read_jtl_xml(input) else read_jtl_csv(input)
  samples <- parse_samples(read$fields, input$file)
  if (!is.null(input$layout)) {
    setattr(samples$label, "levels", unescape_quotes(levels(samples$label)))
  }
  stamp <- read$fields$timestamp[1]
  notes <- c(
    read$notes,
    if (grepl(":", stamp) && !grepl(":[0-9]{2}[.,]", stamp)) {
      "timestamps are whole seconds, so the throughput of a short run is rough"
    }
  )
  list(samples = samples, notes = sprintf("%s: %s.", basename(input$file), notes))
}

parse_samples <- function(fields, file) {
  if (nrow(fields) == 0) bad_input(file, 1, no_samples)
  rows <- fields$row
  require_field <- function(values, field, expected) {
    if (is.null(fields[[field]]) || anyNA(values)) {
      row <- c(which(is.na(values)), 1)[1]
      refuse_cell(fields[[field]][row], field, expected, file, rows[row])
    }
    values
  }
  number <- function(field) jtl_number(fields[[field]], rows, file)
  text <- function(field) jtl_text(fields[[field]], rows, file)
  is_sweep <- !is.null(fields$sweeprun)

  start <- parse_timestamps(fields$timestamp, file)
  # Ten digits are seconds, which would make every rate a thousand times too high.
  # Fourteen are a date without separators, such as 20260131120000.
  if (isTRUE(floor(log10(abs(start[1]))) %in% c(9, 13:20))) start[1] <- NA
  elapsed <- number("elapsed")
  elapsed[elapsed < 0 | elapsed > 1e12 | (!is_sweep & elapsed != trunc(elapsed))] <- NA
  ok <- if (is.character(fields$success)) {
    c(TRUE, FALSE)[match(tolower(fields$success), c("true", "false"))]
  } else {
    as.logical(fields$success)
  }
  reject_rows(
    number("samplecount") > 1, file, rows,
    "the row sums up several samples; let JMeter save each one"
  )
  messages <- text("responsemessage")
  says <- function(prefix) startsWith(levels(messages), prefix)[messages]
  samples <- setDT(list(
    start = require_field(start, "timestamp", "milliseconds since 1970 or a date and time"),
    elapsed = require_field(elapsed, "elapsed", "whole milliseconds"),
    ok = require_field(ok, "success", "true or false"),
    label = text("label"), code = text("responsecode"), thread = thread_numbers(text("threadname")),
    is_transaction = says(transaction_message),
    active = as.integer(number("allthreads")), in_group = as.integer(number("grpthreads")),
    part = fields$part
  ))
  if (is_sweep) {
    set(samples, j = c("series", "round", "rate"), value = list(
      text("sweepseries"), require_field(number("sweeprun"), "sweeprun", "a number"),
      number("sweeprate")
    ))
  }
  # JMeter's dashboard counts no transaction in which nothing ran.
  is_empty <- says(paste(transaction_message, ": 0"))
  if (all(is_empty)) bad_input(file, 1, no_samples)
  if (any(is_empty)) samples[!is_empty] else samples
}

refuse_cell <- function(cell, field, expected, file, row) {
  if (is.null(cell) || !is_filled(as.character(cell))) {
    bad_input(file, row, "%s is missing; let JMeter save it, or remove the row", field)
  }
  if (is.numeric(cell)) cell <- format(cell, scientific = FALSE, digits = 15)
  bad_input(file, row, "%s is %s, not %s", field, quoted(one_line(cell)), expected)
}

# Threads are only counted, and names that differ in their kind of space are one thread's.
thread_numbers <- function(names) {
  plain <- one_line(levels(names))
  chmatch(plain, plain)[names]
}

# A column that a spreadsheet has formatted comes as text.
jtl_number <- function(cells, rows, file) {
  if (!is.character(cells)) {
    return(if (is.null(cells)) rep(NA_integer_, length(rows)) else cells)
  }
  first <- which(!duplicated(cells))
  distinct <- trim(cells[first])
  mark <- decimal_mark(distinct, rows[first], file, ";")
  parse_numbers(distinct, mark)[match(cells, cells[first])]
}

# A factor, in the order of first appearance.
jtl_text <- function(cells, rows, file) {
  if (is.null(cells)) cells <- character(length(rows))
  if (anyNA(cells)) cells[is.na(cells)] <- ""
  distinct <- unique(cells)
  index <- chmatch(cells, distinct)
  if (!all(validUTF8(distinct))) reject_rows(!validUTF8(distinct)[index], file, rows, not_utf8)
  structure(index, levels = distinct, class = "factor")
}
