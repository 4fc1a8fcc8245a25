# Files to text, text to cells, and the errors that point into them.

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

# The file as one UTF-8 string in which every line ends in \n.
read_text <- function(file) {
  if (!file.exists(file)) bad_input(file, NA, "there is no such file")
  if (dir.exists(file)) bad_input(file, NA, "this is a directory; name the files in it")
  if (file.access(file, 4) != 0) bad_input(file, NA, "no permission to read it")
  text <- decode(read_bytes(file))
  if (is.na(text)) bad_input(file, NA, "this is not text; save a spreadsheet as CSV first")
  if (!grepl("\\S", text, perl = TRUE)) bad_input(file, NA, "the file is empty")
  if (!endsWith(text, "\n")) text <- paste0(text, "\n")
  as_utf8(gsub("\r+\n|\r", "\n", text, perl = TRUE, useBytes = TRUE))
}

# Reads in pieces because a pipe has no size.
read_bytes <- function(file) {
  connection <- file(file.path(dirname(file), basename(file)), "rb", raw = TRUE)
  on.exit(close(connection))
  pieces <- list(raw())
  while (length(piece <- readBin(connection, "raw", 2^22)) > 0) pieces <- c(pieces, list(piece))
  unlist(pieces)
}

decode <- function(bytes) {
  mark <- paste(head(bytes, 3), collapse = "")
  if (grepl("^(fffe|feff)", mark)) {
    encoding <- if (startsWith(mark, "ff")) "UTF-16LE" else "UTF-16BE"
    bytes <- iconv(list(bytes[-(1:2)]), encoding, "UTF-8", toRaw = TRUE)[[1]]
  } else if (mark == "efbbbf") {
    bytes <- bytes[-(1:3)]
  }
  if (is.null(bytes) || length(grepRaw(as.raw(0), bytes, fixed = TRUE)) > 0) {
    return(NA_character_)
  }
  text <- rawToChar(bytes)
  if (validUTF8(text)) as_utf8(text) else iconv(text, "CP1252", "UTF-8")
}

as_utf8 <- function(text) {
  Encoding(text) <- "UTF-8"
  text
}

# Every match of `pattern` with its byte offset. Counting bytes keeps large files linear in time.
find_all <- function(text, pattern) {
  Encoding(text) <- "bytes"
  at <- gregexpr(pattern, text, perl = TRUE, useBytes = TRUE)[[1]]
  last <- at + attr(at, "match.length") - 1
  list(text = as_utf8(substring(text, at, last))[at > 0], at = at[at > 0])
}

separators <- c(",", ";", "\t")

# Splits CSV into a matrix of trimmed cells, a row per record, with NA beyond a record's end.
# read.table() would take a quote in mid-cell, as in a title, for the start of a quoted cell.
split_cells <- function(text, separator) {
  pattern <- sprintf('(?: *"(?:[^"]++|"")*+" *|[^%1$s\n]*+)[%1$s\n]', separator)
  tokens <- find_all(text, pattern)$text
  widths <- diff(c(0, which(endsWith(tokens, "\n"))))
  distinct <- unique(tokens)
  values <- unquote(substr(distinct, 1, nchar(distinct) - 1))[match(tokens, distinct)]
  cells <- matrix(NA_character_, length(widths), max(widths))
  cells[cbind(rep(seq_along(widths), widths), sequence(widths))] <- values
  cells
}

unquote <- function(cells) {
  cells <- trim(cells)
  quoted <- nchar(cells) > 1 & startsWith(cells, '"') & endsWith(cells, '"')
  inner <- substr(cells[quoted], 2, nchar(cells[quoted]) - 1)
  replace(cells, quoted, trim(gsub('""', '"', inner, fixed = TRUE)))
}

trim <- function(text) trimws(text, whitespace = "[\\h\\v]")

is_filled <- function(cells) !is.na(cells) & cells != ""

filled_rows <- function(cells) which(rowSums(is_filled(cells)) > 0)

# The top of the file split by each separator: enough to find a header in.
previews <- function(text) {
  lapply(separators, split_cells, text = paste0(substr(text, 1, 5e4), "\n"))
}

# The rows below `header`, without blank ones and the repeated headers of files joined end to end.
rows_below <- function(cells, header) {
  rows <- filled_rows(cells)
  rows <- rows[rows > header]
  if (header == 0) {
    return(rows)
  }
  repeated <- rows
  for (column in which(is_filled(cells[header, ]))) {
    repeated <- repeated[cells[repeated, column] %in% cells[header, column]]
  }
  setdiff(rows, repeated)
}
