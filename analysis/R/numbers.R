# Numbers as spreadsheets write them: 1234.5, 1,234.5, 1.234,5, 1 234,5 and 1.2345E+03.

# Reads cells with the given decimal mark. NA where a cell is no number that way.
parse_numbers <- function(cells, decimal) {
  grouping <- sprintf("[%s '\u2019\u00a0\u202f]", if (decimal == ".") "," else ".")
  whole <- sprintf("([0-9]+|[1-9][0-9]{0,2}(%s[0-9]{3})+)", grouping)
  pattern <- sprintf("^[+-]?(%1$s([%2$s][0-9]*)?|[%2$s][0-9]+)([eE][+-]?[0-9]+)?$", whole, decimal)
  valid <- grepl(pattern, cells, perl = TRUE)
  values <- rep(NA_real_, length(cells))
  values[valid] <- as.numeric(chartr(",", ".", gsub(grouping, "", cells[valid], perl = TRUE)))
  replace(values, !is.finite(values), NA)
}

is_number <- function(cells) !is.na(parse_numbers(cells, ".")) | !is.na(parse_numbers(cells, ","))

is_missing <- function(cells) tolower(cells) %in% c("", "na", "n/a", "#n/a", "-")

# A file has one decimal mark, and any cell that can be read in only one way settles it.
decimal_mark <- function(cells, rows, file, separator) {
  point <- parse_numbers(cells, ".")
  comma <- parse_numbers(cells, ",")
  telling <- xor(is.na(point), is.na(comma))
  if (any(telling)) {
    first <- which(telling)[1]
    reject_rows(
      telling & is.na(point) != is.na(point[first]), file, rows,
      "%s has another decimal mark than %s in row %d; use one throughout",
      quoted(cells), quoted(cells[first]), rows[first]
    )
    return(if (is.na(point[first])) "," else ".")
  }
  # Between commas, a point is a decimal point.
  doubtful <- point != comma & (separator != "," | grepl(",", cells, fixed = TRUE))
  reject_rows(
    doubtful, file, rows,
    "%s could mean %s or %s; save it without thousands separators, and not with three decimals",
    quoted(cells), as.character(point), as.character(comma)
  )
  "."
}

# Reads a matrix of cells, whose columns are named, as numbers. Missing values become NA.
read_numbers <- function(cells, rows, file, separator) {
  in_order <- c(t(cells))
  rows <- rep(rows, each = ncol(cells))
  reject_rows(
    !is_number(in_order) & !is_missing(in_order), file, rows,
    "%s in column %s is not a number; correct it or remove the row",
    quoted(in_order), quoted(rep(colnames(cells), nrow(cells)))
  )
  values <- parse_numbers(in_order, decimal_mark(in_order, rows, file, separator))
  matrix(values, nrow(cells), byrow = TRUE, dimnames = dimnames(cells))
}
