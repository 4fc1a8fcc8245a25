# JMeter's results as CSV.

most_samples <- 2e7

# What JMeter writes by default. A file of another width can be trusted only as far as success.
jtl_default_columns <- c(
  "timestamp", "elapsed", "label", "responsecode", "responsemessage", "threadname", "datatype",
  "success", "failuremessage", "bytes", "sentbytes", "grpthreads", "allthreads", "url", "latency",
  "idletime", "connect"
)

# Where the columns are, or NULL if the file is not JMeter's.
jtl_layout <- function(input) {
  Find(Negate(is.null), Map(input$previews, separators, f = function(cells, separator) {
    lower <- tolower(cells)
    header <- which(rowSums(lower == "timestamp" | lower == "elapsed", na.rm = TRUE) == 2)[1]
    rows <- filled_rows(cells)
    first <- lower[if (is.na(header)) rows[1] else header, ]
    width <- sum(!is.na(first))
    if (!is.na(header) && !any(grepl(threads_heading, first))) {
      stamp <- cells[rows[rows > header][1], match("timestamp", first)]
      last <- max(which(is_filled(first)))
      list(separator = separator, above = header, headings = first, last = last, stamp = stamp)
    } else if (first[8] %in% c("true", "false") && is_timestamp(cells[rows[1], 1])) {
      known <- head(jtl_default_columns, if (width == length(jtl_default_columns)) width else 8)
      list(
        separator = separator, above = rows[1] - 1, headings = known, last = width,
        stamp = cells[rows[1], 1]
      )
    }
  }))
}

# The `fields` of each sample, with its `row` and the `part` of the file that it is in, and `notes`.
read_jtl_csv <- function(input) {
  file <- input$file
  size <- file.size(input$path)
  expected <- size / mean(nchar(input$top, "bytes") + 1)
  if (expected > most_samples) {
    bad_input(
      file, NA, "about %s samples are above the limit of %s; split it, or record a shorter run",
      whole(signif(expected, 2)), whole(most_samples)
    )
  }
  if (is.na(input$layout$stamp)) bad_input(file, 1, no_samples)
  show_progress(size, "Reading %s (%s MB)", file, whole(size / 1e6))
  check_jtl_quotes(input, size)
  fields <- read_jtl_columns(input)
  is_ended <- read_bytes(input$path, 1, size - 1) %in% charToRaw("\r\n") &&
    file.size(input$path) == size
  count <- nrow(fields)
  is_cut <- is_blank(fields$last[count]) && !is_blank(fields$timestamp[count]) &&
    (!is_ended || isTRUE(is_blank(fields$success[count])))
  set(fields, j = "last", value = NULL)

  # Files that were joined end to end repeat the header, and each is a run of its own.
  is_header <- if (is.character(fields$elapsed)) tolower(fields$elapsed) == "elapsed" else FALSE
  set(fields, j = c("row", "part"), value = list(
    seq_len(count) + as.integer(input$layout$above), cumsum(is_header %in% TRUE)
  ))
  skipped <- c(
    which(is_header), which(is_blank(fields$timestamp) & is_blank(fields$elapsed)), count[is_cut]
  )
  list(
    fields = if (length(skipped) > 0) fields[-skipped] else fields,
    notes = if (is_cut) {
      sprintf("the last row, %d, is half written and was left out", fields$row[count])
    }
  )
}

# Only a half-written last row may leave a quote open. A piece starts at a line or at a cell.
check_jtl_quotes <- function(input, size, piece_bytes = 4e6) {
  from <- 0
  while (from < size) {
    bytes <- read_bytes(input$path, min(piece_bytes, size - from), from)
    is_last <- from + piece_bytes >= size
    if (!is_last) bytes <- whole_lines(bytes)
    at <- first_stray_quote(bytes, input$layout$separator)
    if (at == 1 && !(is_last && is_half_written(bytes, input$layout$stamp))) {
      cell <- one_line(rawToChar(head(bytes[bytes != 0], 60)))
      bad_input(input$file, NA, "at %s, %s", quoted(cell), bad_quotes)
    }
    if (is_last && at <= 1) break
    from <- from + if (at > 1) at - 1 else length(bytes)
  }
}

whole_lines <- function(bytes) {
  ends <- grepRaw("\n", bytes, max(1, length(bytes) - 1e4), fixed = TRUE, all = TRUE)
  if (length(ends) > 0) readBin(bytes, "raw", max(ends)) else bytes
}

first_stray_quote <- function(bytes, separator) {
  if (length(grepRaw('"', bytes, fixed = TRUE)) == 0) {
    return(-1)
  }
  if (length(grepRaw(as.raw(0), bytes, fixed = TRUE)) > 0) bytes[bytes == 0] <- charToRaw(" ")
  stray_quote(rawToChar(bytes), separator)
}

# The quote is still open, and no later line starts as a timestamp does.
is_half_written <- function(bytes, stamp) {
  start <- gsub("[0-9]", "[0-9]", gsub("[^0-9]", ".", substr(stamp, 1, 10)))
  sum(bytes == charToRaw('"')) %% 2 == 1 && length(grepRaw(paste0('\n"?', start), bytes)) == 0
}

is_blank <- function(cells) if (is.character(cells)) !is_filled(cells) else is.na(cells)

# Only the columns that are used, and the last, which shows whether a row is whole.
read_jtl_columns <- function(input) {
  layout <- input$layout
  columns <- na.omit(setNames(match(jtl_fields, layout$headings), jtl_fields))
  selected <- unique(c(columns, layout$last))
  # As a number, a spreadsheet's 1.76E+12 would pass for a time.
  as_text <- c(jtl_text_fields, if (!is_millis(layout$stamp)) "timestamp")
  as_text <- unname(columns[names(columns) %in% as_text])
  problems <- character()
  cells <- withCallingHandlers(
    fread(
      file = input$path, sep = layout$separator, dec = ".", skip = layout$above, header = FALSE,
      select = selected, colClasses = list(character = as_text),
      integer64 = "double", fill = TRUE, na.strings = NULL, encoding = "UTF-8", showProgress = FALSE
    ),
    error = function(problem) {
      if (grepl("quot", conditionMessage(problem))) bad_input(input$file, NA, bad_quotes)
    },
    warning = function(problem) {
      problems <<- c(problems, conditionMessage(problem))
      invokeRestart("muffleWarning")
    }
  )
  if (any(grepl("Stopped early|Discarded", problems))) {
    bad_input(
      input$file, nrow(cells) + layout$above + 1,
      "the row has more cells than the others, or a stray quote; correct it or remove it"
    )
  }
  if (ncol(cells) < length(selected)) {
    bad_input(input$file, layout$above + 1, "the rows are shorter than the header; mend it")
  }
  setDT(lapply(c(columns, last = layout$last), function(at) cells[[match(at, selected)]]))
}
