# Writes lines, or raw bytes, to a file of that name in a new directory.
input_file <- function(content, name = "in.csv", directory = tempfile()) {
  dir.create(directory, showWarnings = FALSE, recursive = TRUE)
  file <- file.path(directory, name)
  if (!is.raw(content)) content <- charToRaw(enc2utf8(paste0(content, "\n", collapse = "")))
  writeBin(content, file)
  file
}

read_lines <- function(...) read_inputs(input_file(c(...)))

study_of <- function(...) analyse(read_lines(...))

expect_refusal <- function(content, message) {
  expect_error(read_inputs(input_file(content)), paste0("in.csv", message), fixed = TRUE)
}

expect_says <- function(lines, text) expect_match(lines, text, fixed = TRUE, all = FALSE)

# A table with three runs, 2% apart, around each of the given means.
table_around <- function(threads, ...) {
  runs <- lapply(list(...), function(means) rep(means, each = 3) * c(0.98, 1, 1.02))
  csv_lines(data.frame(threads = rep(threads, each = 3), runs, check.names = FALSE))
}
