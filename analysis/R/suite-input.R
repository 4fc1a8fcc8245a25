# A benchmark suite's results.csv, read and checked.

suite_format <- 1
suite_roles <- c("penstock", "peer", "reference", "limit")
suite_words <- c(
  "suite", "case", "factors", "contender", "role", "setting", "ranked", "unit", "problem",
  "version", "server", "machine"
)
suite_figures <- c(
  "turn", "count", "per_second", "cpu_us_each", "bytes_each", "round_trips_each",
  "wire_bytes_each", "median_us", "slowest_us", "startup_ms", "failures", "p99_us"
)
# Columns that older files of the same format lack.
suite_additions <- "p99_us"

# Where the header of a suite's results is, or NULL. One that lacks a column is still recognised,
# so that the error can name the column.
suite_header <- function(input) {
  telling <- c("suite", "case", "contender", "per_second", "ranked", "cpu_us_each")
  bind_rows(Map(input$previews, separators, f = function(cells, separator) {
    row <- which(rowSums(matrix(tolower(cells) %in% telling, nrow(cells))) >= 3)
    if (length(row) > 0) data.frame(separator, row = row[1])
  }))
}

read_suite <- function(input) {
  file <- input$file
  header <- suite_header(input)[1, ]
  cells <- read_cells(input, header$separator)
  rows <- rows_below(cells, header$row)
  if (length(rows) == 0) bad_input(file, header$row, "there are no results below the header")
  colnames(cells) <- tolower(cells[header$row, ])
  cells <- cells[rows, , drop = FALSE]
  absent <- setdiff(suite_additions, colnames(cells))
  cells <- cbind(cells, matrix("", nrow(cells), length(absent), dimnames = list(NULL, absent)))
  check_suite_layout(cells, rows, header$row, file)
  results <- data.frame(
    row = rows,
    lapply(setNames(nm = suite_words), function(column) one_line(cells[, column])),
    read_numbers(cells[, suite_figures, drop = FALSE], rows, file, header$separator)
  )
  results[c("role", "ranked")] <- lapply(results[c("role", "ranked")], tolower)
  results$entry <- paste(results$case, results$contender, sep = "\n")
  check_suite_words(results, file)
  check_suite_figures(results[results$problem == "", ], file)
  results$ranked <- results$ranked == "true"
  suite_of(results)
}

check_suite_layout <- function(cells, rows, header, file) {
  headings <- colnames(cells)
  if ("format" %in% headings) {
    format <- parse_numbers(chartr(",", ".", cells[, "format"]), ".")
    reject_rows(
      format > suite_format, file, rows,
      "this is format %s, and the report reads format %s; use the Penstock that wrote the file",
      format, suite_format
    )
    reject_rows(
      !format %in% suite_format, file, rows, "%s is no format; the row is damaged",
      quoted(cells[, "format"])
    )
  }
  needed <- c("format", suite_words, suite_figures)
  missing <- setdiff(needed, headings)
  if (length(missing) > 0) {
    bad_input(file, header, "the header lacks %s; run the suite again", and_list(quoted(missing)))
  }
  twice <- intersect(needed, headings[duplicated(headings)])
  if (length(twice) > 0) bad_input(file, header, "two columns are %s; remove one", quoted(twice[1]))
  reject_rows(
    rowSums(is.na(cells[, needed, drop = FALSE])) > 0, file, rows,
    "the row is cut short; remove it, or run the suite again"
  )
  reject_rows(
    rowSums(is_filled(cells[, !is_filled(headings), drop = FALSE])) > 0, file, rows,
    "the row has more cells than the header; remove it, or run the suite again"
  )
}

check_suite_words <- function(results, file) {
  reject <- function(bad, ...) reject_rows(bad, file, results$row, ...)
  for (column in c("suite", "case", "contender")) {
    reject(results[[column]] == "", "the %s has no name", column)
  }
  reject(
    results$suite != results$suite[1], "suite %s follows %s; give each suite its own file",
    quoted(results$suite), quoted(results$suite[1])
  )
  reject(
    !results$role %in% suite_roles, "%s is no role; the roles are %s",
    quoted(results$role), and_list(suite_roles)
  )
  reject(
    !results$ranked %in% c("true", "false"), "ranked is true or false, not %s",
    quoted(results$ranked)
  )
  reject(
    !grepl("^([^=;]+=[^;]*(;|$))*$", results$factors),
    "factors look like key=level;key=level, not %s", quoted(results$factors)
  )
  owners <- c(factors = "case", ranked = "case", role = "entry")
  for (column in names(owners)) {
    first <- match(results[[owners[column]]], results[[owners[column]]])
    reject(
      results[[column]] != results[[column]][first],
      "%s differs from row %d, in the same case", quoted(column), results$row[first]
    )
  }
}

check_suite_figures <- function(turns, file) {
  reject <- function(bad, ...) reject_rows(bad, file, turns$row, ...)
  for (column in c("turn", "count", "per_second")) {
    reject(is.na(turns[[column]]), "the row has neither a %s nor a problem", quoted(column))
  }
  for (column in suite_figures) {
    value <- turns[[column]]
    reject(
      value < 0 | (value == 0 & column %in% c("count", "per_second")),
      "%s cannot be %s; correct it or remove the row", quoted(column), value
    )
  }
  reject(
    duplicated(paste(turns$entry, turns$turn)),
    "turn %s of %s in %s comes twice; give each run its own file",
    turns$turn, quoted(turns$contender), quoted(turns$case)
  )
}

# An entry is one contender in one case. One with a problem has no turns, whatever it did before.
suite_of <- function(results) {
  problems <- results[results$problem != "", ]
  turns <- results[!results$entry %in% problems$entry, ]
  by_entry <- split(seq_len(nrow(turns)), factor(turns$entry, unique(turns$entry)))
  distinct <- function(column) setdiff(results[[column]], "")
  list(
    name = results$suite[1],
    machine = distinct("machine"),
    server = distinct("server"),
    versions = unique(results[is_filled(results$version), c("contender", "version")]),
    cases = results[!duplicated(results$case), c("case", "factors", "ranked")],
    problems = problems[!duplicated(problems$entry), ],
    entries = turns[!duplicated(turns$entry), ],
    turns = turns,
    turns_of = unname(by_entry)
  )
}

# One figure of one entry, named by turn.
by_turn <- function(suite, entry, figure = "per_second") {
  rows <- suite$turns_of[[entry]]
  setNames(suite$turns[[figure]][rows], suite$turns$turn[rows])
}

# The level of a factor in each "key=level;key=level", or "".
level_of <- function(factors, key) {
  sub(sprintf("^(?:.*;)?%s=([^;]*).*$|^.*$", key), "\\1", factors, perl = TRUE)
}

other_factors <- function(factors, key) sub(sprintf("(^|;)%s=[^;]*", key), "", factors)
