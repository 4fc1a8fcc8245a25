# Lines of CSV as a matrix of cells.

separators <- c(",", ";", "\t", "|")

bad_quotes <- "quotes do not pair up; quote whole cells, and double a quote within one"

# A row per record, with trimmed cells, and NA beyond a record's end. NULL if quotes do not pair up.
split_cells <- function(lines, separator) {
  if (stray_quote(paste(lines, collapse = "\n"), separator) > 0) {
    return(NULL)
  }
  # fread() fills a short record with empty cells, so a mark shows where each one ended. It also
  # guesses the width from a sample of lines, so the first line is made the widest.
  mark <- "\037"
  widest <- max(0, nchar(lines) - nchar(gsub(separator, "", lines, fixed = TRUE)))
  lines <- paste0(c(strrep(paste0("x", separator), 2 * widest + 1), lines, ""), separator, mark)
  cells <- tryCatch(error = function(problem) NULL, suppressWarnings(fread(
    text = lines, sep = separator, header = FALSE, colClasses = "character",
    fill = TRUE, na.strings = NULL, encoding = "UTF-8", showProgress = FALSE
  )))
  if (is.null(cells)) {
    return(NULL)
  }
  cells <- unname(as.matrix(cells))[-1, , drop = FALSE]
  is_mark <- cells == mark
  ends <- max.col(is_mark, "first")
  cells[] <- trim(unescape_quotes(gsub(paste0(separator, mark), "", cells, fixed = TRUE)))
  cells[col(cells) >= ends] <- NA
  if (all(rowSums(is_mark) > 0)) cells[, seq_len(max(ends - 1)), drop = FALSE]
}

# The byte at which a cell first opens with a quote and does not close with one, or -1. Beyond its
# first hundred lines, that crashes the fread() of data.table 1.14, or hides the rest of the file.
stray_quote <- function(text, separator) {
  ends <- paste0(separator, "\r\n")
  opening <- sprintf('(?<![^%s]) *"', ends)
  whole_cell <- sprintf('%s(?:[^"]++|"")*+" *(?![^%s])', opening, ends)
  regexpr(paste0(whole_cell, "(*SKIP)(*FAIL)|", opening), text, perl = TRUE, useBytes = TRUE)[1]
}

# All cells of a file that is small enough to hold.
read_cells <- function(input, separator) {
  lines <- text_lines(input)
  cells <- split_cells(lines, separator)
  if (is.null(cells)) {
    bad_input(input$file, which(nchar(gsub('[^"]', "", lines)) %% 2 == 1)[1], bad_quotes)
  }
  cells
}

# fread() leaves a quote within a quoted cell doubled.
unescape_quotes <- function(cells) gsub('""', '"', cells, fixed = TRUE)

trim <- function(text) trimws(text, whitespace = "[\\h\\v]")

is_filled <- function(cells) !is.na(cells) & cells != ""

filled_rows <- function(cells) which(rowSums(is_filled(cells)) > 0)

# The top of the file split by each separator: enough to find a header in. Quotes need not pair up
# around a wrong separator, or where the top ends within a cell.
previews <- function(input) {
  lapply(separators, function(separator) {
    cells <- split_cells(input$top, separator)
    if (is.null(cells)) split_cells(gsub('"', "", input$top, fixed = TRUE), separator) else cells
  })
}

# The rows below `header`, without blank ones and the repeated headers of files joined end to end.
rows_below <- function(cells, header) {
  rows <- filled_rows(cells)
  rows <- rows[rows > header]
  repeated <- rows
  for (column in which(is_filled(cells[header, ]))) {
    repeated <- repeated[cells[repeated, column] %in% cells[header, column]]
  }
  setdiff(rows, repeated)
}
