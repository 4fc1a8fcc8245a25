# Input files as UTF-8 text, within the limits of size.

most_bytes <- 4e9
# Decoding holds the whole file in memory, as does the reader of XML.
most_decoded_bytes <- 1e9
progress_from_bytes <- 5e7

not_utf8 <- paste(
  "this is not UTF-8 text; name its encoding, as in --encoding CP1252 or --encoding UTF-16,",
  "or save it as CSV in UTF-8"
)

# The `file` as the user named it, the `path` of its bytes, and its `top` lines.
open_input <- function(file, encoding = "") {
  if (!file.exists(file)) bad_input(file, NA, "there is no such file")
  if (file.access(file, 4) != 0) bad_input(file, NA, "no permission to read it")
  # With its directory, a name such as "stdin" means nothing special to R.
  path <- file.path(dirname(file), basename(file))
  # A pipe has no size, and can be read only once.
  if (is_gzip(file) || file.size(path) == 0) path <- unpacked_copy(path, file)
  check_size(file.size(path), most_bytes, file)
  if (encoding != "") path <- decoded_copy(path, file, encoding)
  top <- iconv(read_lines_at(path, 200), "UTF-8", "UTF-8", sub = "?")
  list(file = file, path = path, top = top, is_decoded = encoding != "")
}

is_gzip <- function(file) grepl("[.]gz$", file, ignore.case = TRUE)

check_size <- function(bytes, limit, file, cure = "split it, or record a shorter run") {
  if (bytes > limit) {
    bad_input(file, NA, "this is above the limit of %s MB; %s", whole(limit / 1e6), cure)
  }
}

show_progress <- function(bytes, ...) if (bytes >= progress_from_bytes) message(sprintf(...))

unpacked_copy <- function(path, file) {
  show_progress(10 * file.size(path), "Unpacking %s", file)
  copy <- tempfile()
  from <- if (is_gzip(file)) gzfile(path, "rb") else file(path, "rb", raw = TRUE)
  to <- file(copy, "wb")
  on.exit(lapply(list(from, to), close))
  damaged <- function(problem) bad_input(file, NA, "this archive is damaged; pack the file again")
  bytes <- 0
  while (length(piece <- tryCatch(readBin(from, "raw", 2^22), warning = damaged)) > 0) {
    check_size(bytes <- bytes + length(piece), most_bytes, file)
    writeBin(piece, to)
  }
  copy
}

decoded_copy <- function(path, file, encoding) {
  check_size(file.size(path), most_decoded_bytes, file, "convert it to UTF-8 with iconv first")
  if (is.null(tryCatch(iconv("", encoding, "UTF-8"), error = function(problem) NULL))) {
    stop("--encoding ", quoted(encoding), " is unknown; iconv -l lists the names", call. = FALSE)
  }
  text <- tryCatch(iconv(list(read_bytes(path)), encoding, "UTF-8"), error = function(problem) NA)
  if (is.na(text)) bad_input(file, NA, "this is not %s text; name another --encoding", encoding)
  copy <- tempfile()
  writeLines(text, copy, sep = "", useBytes = TRUE)
  copy
}

read_bytes <- function(path, count = file.size(path), from = 0) {
  connection <- file(path, "rb", raw = TRUE)
  on.exit(close(connection))
  seek(connection, from)
  readBin(connection, "raw", count)
}

read_lines_at <- function(path, count = -1) {
  connection <- file(path, "r", raw = TRUE)
  on.exit(close(connection))
  readLines(connection, count, warn = FALSE, encoding = "UTF-8", skipNul = TRUE)
}

# Refuses what has no text at all. UTF-16 and spreadsheets have zero bytes, which UTF-8 has not.
check_is_text <- function(input) {
  if (any(read_bytes(input$path, 1000) == 0)) bad_input(input$file, NA, not_utf8)
  if (!any(grepl("\\S", input$top))) bad_input(input$file, NA, "the file is empty")
}

# All lines of a file that is small enough to hold.
text_lines <- function(input) {
  lines <- read_lines_at(input$path)
  reject_rows(!validUTF8(lines), input$file, seq_along(lines), not_utf8)
  lines
}
