# The input files: one suite's results, or load tests pooled into one study.

# The echo service's routes. "none" uses no database, which makes it the ceiling.
routes <- c("async", "sync", "pooled", "none", "database", "r2dbc")

are_routes <- function(series) all(tolower(series) %in% routes)

# Either a `suite` or a `load` test, its `files`, and the directory that is `home` to its report.
# `compare` is "labels" or "files" if those are rivals in JMeter's results.
read_results <- function(paths, encoding = "", compare = "") {
  inputs <- unlist(lapply(paths, inputs_at, encoding), recursive = FALSE)
  lapply(inputs, check_is_text)
  files <- vapply(inputs, `[[`, "", "file")
  kinds <- vapply(inputs, `[[`, "", "kind")
  twice <- duplicated(normalizePath(files, mustWork = FALSE))
  if (any(twice)) bad_input(files[twice][1], NA, "named twice, which would double its runs")
  if (length(files) > 1 && any(kinds == "suite")) {
    bad_input(files[kinds == "suite"][1], NA, "a suite's results cannot be pooled; name it alone")
  }
  if (any(kinds != kinds[1])) {
    bad_input(
      files[kinds == "table"][1], NA, "a table cannot be pooled with JMeter's files; name it alone"
    )
  }
  if (compare != "" && kinds[1] != "jmeter") {
    bad_input(files[1], NA, "--compare is for JMeter's results, and this is none; leave it out")
  }
  results <- list(files = files, encoding = encoding, compare = compare)
  if (kinds[1] == "suite") {
    return(c(results, list(suite = read_suite(inputs[[1]]), home = dirname(files))))
  }
  study <- if (kinds[1] == "table") read_tables(inputs) else read_samples(inputs, compare)
  study$files <- basename(files)
  study$environment <- environment_beside(files[1])
  study$of_echo_service <- all(vapply(files, is_of_echo_service, TRUE))
  home <- if (length(paths) == 1 && dir.exists(paths)) paths else "results/report"
  c(results, list(load = study, home = home))
}

# An open file, with its `kind`: "suite", "jmeter" or "table".
recognise <- function(file, encoding) {
  input <- open_input(file, encoding)
  if (is_jtl_xml(input)) {
    return(c(input, kind = "jmeter"))
  }
  input$previews <- previews(input)
  input$layout <- jtl_layout(input)
  kind <- if (is.null(suite_header(input))) "table" else "suite"
  c(input, kind = if (is.null(input$layout)) kind else "jmeter")
}

# A directory stands for the tables that a suite or the load test left in it, or else for all of
# JMeter's results in it.
inputs_at <- function(path, encoding) {
  if (!dir.exists(path)) {
    return(list(recognise(path, encoding)))
  }
  names <- list.files(path, "[.](jtl|csv|xml)([.]gz)?$", ignore.case = TRUE)
  files <- file.path(sub("(.)/+$", "\\1", path), names)
  open_all <- function(files) lapply(files[!dir.exists(files)], recognise, encoding)
  is_jmeter <- function(input) input$kind == "jmeter"
  is_ours <- names %in% c("results.csv", "throughput.csv", "latency.csv")
  inputs <- open_all(rev(files[is_ours]))
  if (all(vapply(inputs, is_jmeter, TRUE))) {
    # A .jtl file that cannot be read is refused later, not passed over.
    is_result <- function(input) is_jmeter(input) || grepl("[.]jtl([.]gz)?$", input$file)
    inputs <- c(inputs, Filter(is_result, open_all(files[!is_ours])))
  }
  if (length(inputs) == 0) {
    bad_input(
      path, NA, "this directory has no results.csv, throughput.csv or JMeter file; name the files"
    )
  }
  inputs
}

read_tables <- function(inputs) {
  tables <- lapply(inputs, read_table)
  gather <- function(part) bind_rows(lapply(tables, `[[`, part))
  throughput <- gather("throughput")
  if (is.null(throughput) || all(is.na(throughput$value))) {
    bad_input(inputs[[1]]$file, NA, "there are only latencies; name a throughput table as well")
  }
  latency <- gather("latency")
  series <- series_order(c(throughput$series, latency$series))
  list(
    throughput = tidy_runs(throughput, series),
    latency = if (any(!is.na(latency$value))) tidy_runs(latency, series),
    series = series,
    notes = as.character(unlist(lapply(tables, `[[`, "notes")))
  )
}

# Whether jmeter/run wrote this file, about a service that it started itself. Only then does it
# state the service's libraries, and only then is it known what is behind a name such as "sync".
is_of_echo_service <- function(file) {
  keys <- c("schedule", "JMeter", "pgjdbc", "HikariCP")
  basename(file) %in% c("throughput.csv", "latency.csv") &&
    all(lengths(lapply(keys, stated_in, environment = environment_beside(file))) > 0)
}

# One spelling of each name. The first is the subject of the report, and the second its baseline.
series_order <- function(series) {
  if (are_routes(series)) {
    return(intersect(c(setdiff(routes, "none"), "none"), tolower(series)))
  }
  series <- series[!duplicated(tolower(series))]
  series[order(match(tolower(series), c("async", "penstock")))]
}

file_stem <- function(file) {
  one_line(tools::file_path_sans_ext(basename(file), compression = TRUE))
}

# "async-10-run2.jtl" is of the series async, and "old_20.jtl" of old.
series_from_path <- function(file) {
  name <- sub("([-_. ]+(t|r|run|threads)?[-_]?[0-9]+(t|threads)?)+$", "", file_stem(file))
  ifelse(grepl("^(run)?[0-9]*$", name), "results", name)
}

# Runs are numbered before gaps are dropped, so that the cells of one row stay a pair.
tidy_runs <- function(runs, series) {
  index <- match(tolower(runs$series), tolower(series))
  runs$series <- series[index]
  runs$run <- ave(index, paste(index, runs$threads, runs$measure), FUN = seq_along)
  runs <- runs[order(index, runs$threads), ]
  bind_rows(list(runs[!is.na(runs$value), ]))
}

environment_beside <- function(results) {
  file <- file.path(dirname(results), "environment.txt")
  if (file_test("-f", file)) {
    lines <- one_line(read_lines_at(file))
    lines[lines != ""]
  }
}

stated_in <- function(environment, key) {
  sub("^[^:]*: ", "", grep(paste0("^", key, ": "), environment, value = TRUE))
}

# rbind() for a list that may hold nothing. NULL if there are no rows.
bind_rows <- function(frames) {
  rows <- do.call(rbind, c(unname(frames), make.row.names = FALSE)[c(lengths(frames) > 0, TRUE)])
  if (is.data.frame(rows) && nrow(rows) > 0) rows
}
