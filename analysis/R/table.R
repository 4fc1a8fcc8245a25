# Tables with a threads column: a column per series, or a "series" column that names each row's.

threads_heading <- "^((number|no[.]?|num|#)[ _]?(of )?)?threads?([ _]?count)?( *[(].*[)])?$"
series_headings <- c("series", "driver", "route", "label")
counter_headings <- c("run", "repeat", "iteration", "trial", "round", "id", "#")

read_table <- function(input) {
  file <- input$file
  header <- find_header(input)
  cells <- read_cells(input, header$separator)
  rows <- rows_below(cells, header$row)
  if (length(rows) == 0) bad_input(file, header$row, "there are no rows below the header")
  headings <- one_line(replace(cells[header$row, ], is.na(cells[header$row, ]), ""))
  cells <- cells[rows, , drop = FALSE]
  colnames(cells) <- headings
  roles <- column_roles(cells)
  check_layout(cells, roles, rows, header$row, file)

  numeric <- roles %in% c("threads", "throughput", "latency")
  values <- read_numbers(cells[, numeric, drop = FALSE], rows, file, header$separator)
  check_values(values, roles[numeric], rows, file)
  stack_role <- function(role) {
    threads <- values[, roles[numeric] == "threads"]
    stack_columns(values[, roles[numeric] == role, drop = FALSE], threads)
  }
  series <- row_series(cells, roles, rows, header$row, file)
  list(
    throughput = name_series(stack_role("throughput"), series)[c("series", "threads", "value")],
    latency = name_series(stack_role("latency"), series),
    notes = table_notes(values, headings[roles == "text"], rows, file)
  )
}

# A title may hold the word "threads" too, so a heading with a number below it wins.
find_header <- function(input) {
  found <- bind_rows(Map(header_candidates, input$previews, separators))
  if (is.null(found)) {
    bad_input(input$file, 1, paste(
      'found no "threads" column and no JMeter results;',
      "a table needs a header such as threads,async,sync"
    ))
  }
  as.list(found[order(!found$above_number, found$alone, found$row)[1], ])
}

header_candidates <- function(cells, separator) {
  at <- which(grepl(threads_heading, tolower(cells)))
  rows <- row(cells)[at]
  filled <- filled_rows(cells)
  below <- filled[match(rows, filled) + 1]
  data.frame(
    separator = rep(separator, length(at)),
    row = rows,
    above_number = is_number(cells[cbind(below, col(cells)[at])]) & !below %in% rows,
    alone = rowSums(is_filled(cells))[rows] == 1
  )
}

column_roles <- function(cells) {
  headings <- tolower(colnames(cells))
  vapply(seq_along(headings), function(i) column_role(headings[i], cells[, i], i), "")
}

column_role <- function(heading, cells, position) {
  blank <- heading == "" && !any(is_filled(cells))
  row_numbers <- position == 1 && heading == "" && all(grepl("^[0-9]+$", cells))
  applies <- c(
    threads = grepl(threads_heading, heading),
    series = heading %in% series_headings,
    unused = any(heading %in% counter_headings, row_numbers, blank),
    unnamed = heading == "",
    latency = grepl("_ms$", heading),
    throughput = any(is_number(cells)) || heading %in% routes,
    text = TRUE
  )
  names(which(applies))[1]
}

check_layout <- function(cells, roles, rows, header, file) {
  headings <- colnames(cells)
  used <- roles %in% c("threads", "series", "throughput", "latency")
  meaning <- ifelse(roles %in% c("threads", "series"), roles, tolower(headings))[used]
  reject_rows(
    duplicated(meaning), file, rep(header, length(meaning)),
    "two columns stand for %s; rename or remove one", quoted(meaning)
  )
  reject_rows(
    rowSums(is_filled(cells[, roles == "unnamed", drop = FALSE])) > 0, file, rows,
    "a value has no heading; name its column, or quote numbers that contain a comma"
  )
  reject_rows(
    is.na(cells[, max(which(used))]), file, rows,
    "the row ends before column %s; complete it or remove it", quoted(headings[max(which(used))])
  )
  if (!any(roles %in% c("throughput", "latency"))) {
    bad_input(file, header, "no column of numbers beside threads; add one for each series")
  }
}

check_values <- function(values, roles, rows, file) {
  threads <- values[, roles == "threads"]
  reject_rows(is.na(threads), file, rows, "the thread count is missing; add it or remove the row")
  reject_rows(
    threads < 1 | threads > 1e9 | threads != round(threads), file, rows,
    "threads must be a whole number from 1 up, not %s", threads
  )
  for (i in which(roles != "threads")) {
    value <- values[, i]
    reject_rows(
      value < 0 | value > 1e15 | (value < 1e-15 & roles[i] == "throughput"), file, rows,
      "%s in column %s cannot be a %s; leave the cell empty if the run failed",
      as.character(value), quoted(colnames(values)[i]), roles[i]
    )
  }
  if (all(is.na(values[, roles != "threads"]))) {
    bad_input(file, rows[1], "no row has a value beside threads")
  }
}

# The series of each row, or NULL where each column is a series.
row_series <- function(cells, roles, rows, header, file) {
  measures <- colnames(cells)[roles == "throughput"]
  if (length(measures) > 1) {
    if (any(roles %in% c("series", "latency"))) {
      bad_input(
        file, header, "%s could each be the throughput of a row's series; keep only one",
        and_list(quoted(measures))
      )
    }
    return(NULL)
  }
  if (any(roles == "series")) {
    series <- one_line(cells[, roles == "series"])
    reject_rows(series == "", file, rows, "the series has no name")
    return(series)
  }
  for (i in which(roles == "text")) {
    counts <- table(cells[is_filled(cells[, i]), i])
    if (sum(counts > 1) > 1) {
      bad_input(
        file, header, 'column %s may tell series apart; rename it to "series", or remove it',
        quoted(colnames(cells)[i])
      )
    }
  }
  c(measures, series_from_path(file))[1]
}

stack_columns <- function(values, threads) {
  if (ncol(values) > 0) {
    measure <- rep(colnames(values), each = nrow(values))
    data.frame(measure, threads = unname(threads), value = c(values))
  }
}

name_series <- function(stacked, series) {
  if (!is.null(stacked)) cbind(series = if (is.null(series)) stacked$measure else series, stacked)
}

table_notes <- function(values, text_headings, rows, file) {
  gaps <- is.na(values)
  with_gaps <- which(colSums(gaps) > 0)
  c(
    sprintf("%s: column %s has no numbers and is left out.", basename(file), quoted(text_headings)),
    sprintf(
      "%s: column %s has no value in %s, first in row %d.",
      basename(file), quoted(colnames(values)[with_gaps]),
      count_of(colSums(gaps)[with_gaps], "row"), rows[apply(gaps, 2, which.max)[with_gaps]]
    )
  )
}
