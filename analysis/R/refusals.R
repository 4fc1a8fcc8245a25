# Errors that point into an input file.

bad_input <- function(file, row, cause, ...) {
  place <- if (is.na(row)) file else sprintf("%s, row %d", file, row)
  stop(place, ": ", sprintf(cause, ...), call. = FALSE)
}

# Stops at the first row where `bad` holds. Each of `...` has one value, or one for every row.
reject_rows <- function(bad, file, rows, cause, ...) {
  first <- which(bad)[1]
  if (!is.na(first)) {
    details <- lapply(list(...), function(values) values[min(first, length(values))])
    do.call(bad_input, c(list(file, rows[first], cause), details))
  }
}
