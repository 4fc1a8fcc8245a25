# The input files: one suite's results, or load tests pooled into one study.

# The echo service's routes. "none" uses no database, which makes it the ceiling.
routes <- c("async", "sync", "pooled", "none")

# Either a `suite` or a `load` test, its `files`, and the directory that is `home` to its report.
read_results <- function(paths) {
  files <- unlist(lapply(paths, files_at))
  texts <- lapply(files, read_text)
  is_suite <- !vapply(lapply(texts, suite_header), is.null, TRUE)
  if (!any(is_suite)) {
    home <- if (length(paths) == 1 && dir.exists(paths)) paths else "results/report"
    return(list(load = read_inputs(files, texts), files = files, home = home))
  }
  if (length(files) > 1) {
    bad_input(files[is_suite][1], NA, "a suite's results cannot be pooled; name this file alone")
  }
  list(suite = read_suite(texts[[1]], files), files = files, home = dirname(files))
}

# A directory stands for the results that a suite or the load test left in it.
files_at <- function(path) {
  if (!dir.exists(path)) {
    return(path)
  }
  files <- file.path(sub("(.)/+$", "\\1", path), c("results.csv", "throughput.csv", "latency.csv"))
  if (!any(file.exists(files))) {
    bad_input(path, NA, "this directory has no results.csv or throughput.csv; name the files in it")
  }
  files[file.exists(files)]
}

read_inputs <- function(files, texts = lapply(files, read_text)) {
  twice <- duplicated(normalizePath(files, mustWork = FALSE))
  if (any(twice)) bad_input(files[twice][1], NA, "named twice, which would double its runs")
  inputs <- Map(read_input, texts, files)
  gather <- function(part) bind_rows(lapply(inputs, `[[`, part))
  throughput <- gather("throughput")
  if (is.null(throughput) || all(is.na(throughput$value))) {
    bad_input(files[1], NA, "there are only latencies; name a throughput table as well")
  }
  latency <- gather("latency")
  sampled <- gather("sampled")
  series <- series_order(c(throughput$series, latency$series))
  list(
    throughput = tidy_runs(throughput, series),
    latency = if (any(!is.na(latency$value))) tidy_runs(latency, series),
    sampled = if (!is.null(sampled)) tidy_runs(sampled, series),
    series = series,
    unlabelled = unique(unlist(lapply(inputs, `[[`, "unlabelled"))),
    of_echo_service = all(vapply(files, is_of_echo_service, TRUE)),
    failures = gather("failures"),
    notes = as.character(unlist(lapply(inputs, `[[`, "notes"))),
    files = basename(files),
    environment = environment_beside(files[1])
  )
}

# Whether jmeter/run wrote this file, about a service that it started itself. Only then does it
# state the service's libraries, and only then is it known what is behind a name such as "sync".
is_of_echo_service <- function(file) {
  keys <- c("schedule", "JMeter", "pgjdbc", "HikariCP")
  basename(file) %in% c("throughput.csv", "latency.csv") &&
    all(lengths(lapply(keys, stated_in, environment = environment_beside(file))) > 0)
}

read_input <- function(text, file) {
  samples <- read_jtl(text, file)
  input <- if (is.null(samples)) read_table(text, file) else summarise_samples(samples, file)
  input$throughput$measure <- NULL
  input
}

# One spelling of each name. The first is the subject of the report, and the second its baseline.
series_order <- function(series) {
  series <- ifelse(tolower(series) %in% routes, tolower(series), series)
  series <- series[!duplicated(tolower(series))]
  rank <- match(tolower(series), c("async", "penstock"), nomatch = 3)
  others <- series[-which.min(rank + (series == "none"))]
  c(setdiff(series, others), others[order(others == "none", others != "sync")])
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
  if (!file_test("-f", file) || !isTRUE(grepl("\\S", decode(read_bytes(file))))) {
    return(NULL)
  }
  lines <- one_line(strsplit(read_text(file), "\n")[[1]])
  lines[lines != ""]
}

stated_in <- function(environment, key) {
  sub("^[^:]*: ", "", grep(paste0("^", key, ": "), environment, value = TRUE))
}

# rbind() for a list that may hold nothing. NULL if there are no rows.
bind_rows <- function(frames) {
  rows <- do.call(rbind, c(unname(frames), make.row.names = FALSE)[c(lengths(frames) > 0, TRUE)])
  if (is.data.frame(rows) && nrow(rows) > 0) rows
}
