# Two load tests in the shape of suites, to compare them: a case for each thread count, and a turn
# for each run. Every series is judged, unless it is known to be a yardstick.

failed_requests <- "failed requests"
typical_times <- c("mean_ms", "avg_ms", "p50_ms", "median_ms")

# The echo service's routes that run none of Penstock's code, and the libraries that they do run.
yardstick_routes <- list(
  sync = "pgjdbc", pooled = c("pgjdbc", "HikariCP"), none = "Spring Boot",
  r2dbc = c("r2dbc-postgresql", "r2dbc-pool")
)

percentile_measure <- function(percentile) {
  if (!is.na(percentile)) sprintf("p%s_ms", format(100 * percentile))
}

loads_as_suites <- function(new, old, gates) {
  ours <- new$of_echo_service && old$of_echo_service
  studies <- list(new = new, old = old)
  turns <- lapply(studies, load_turns, gates$percentile)
  if (is.null(new$samples) || is.null(old$samples)) {
    # In a table, letter case does not tell series apart.
    names <- c(turns$new$series, turns$old$series)
    turns$old$series <- names[match(tolower(turns$old$series), tolower(names))]
  }
  # The echo service is loaded without pauses, so its typical times say what its rates do.
  shared <- intersect(turns$new$measure, turns$old$measure)
  measures <- if (ours) c("", percentile_measure(gates$percentile)) else shared
  one_sided <- if (!ours) setdiff(c(turns$new$measure, turns$old$measure), c("", measures))
  turns <- lapply(turns, function(rows) rows[rows$measure %in% c("", measures), ])
  sticks <- if (ours) Reduce(intersect, lapply(turns, `[[`, "series"), names(yardstick_routes))
  counts <- lapply(studies, error_counts)
  by_rate <- !is.na(gates$error_tolerance)
  failing <- lapply(counts, function(labels) {
    # No tolerance covers a label that never succeeds.
    rownames(labels)[if (by_rate) labels$errors == labels$samples else labels$errors > 0]
  })
  list(
    new = load_as_suite(new, turns$new, failing$new, sticks),
    old = load_as_suite(old, turns$old, failing$old, sticks),
    errors = if (by_rate) compare_errors(counts$new, counts$old, gates$error_tolerance),
    notes = sprintf("Only one of the runs has %s, so that time is not judged.", one_sided)
  )
}

# A row for each turn of each rate, whose `measure` is empty, and of each time. Times count because
# a plan's timers, or its other steps, can hold the rate of a step that has become slower.
load_turns <- function(study, percentile) {
  turns <- (if (is.null(study$samples)) table_turns else sample_turns)(study, percentile)
  timed <- turns$measure != ""
  # A time of zero was rounded to whole milliseconds.
  turns$value[timed] <- 1 / replace(turns$value, turns$value == 0, 1)[timed]
  turns
}

table_turns <- function(study, percentile) {
  columns <- c("series", "threads", "measure", "run", "value")
  judged <- tolower(study$latency$measure) %in% c(typical_times, percentile_measure(percentile))
  rates <- cbind(study$throughput, measure = "")
  turns <- bind_rows(list(rates[columns], study$latency[judged, columns]))
  turns$measure <- tolower(turns$measure)
  cbind(turns, case = count_of(turns$threads, "thread"))
}

load_as_suite <- function(study, turns, failing, sticks) {
  stated <- function(key) stated_in(study$environment, key)
  versions <- vapply(yardstick_routes[sticks], function(libraries) {
    paste(libraries, lapply(libraries, stated), collapse = " with ")
  }, "")
  is_stick <- turns$series %in% sticks
  time <- sub("(.+)_ms", " (\\1 time)", turns$measure)
  rows <- if (nrow(turns) > 0) {
    data.frame(
      # A yardstick's rate says nothing of a time, so beside yardsticks each time is a case.
      case = paste0(turns$case, if (length(sticks) > 0) time),
      contender = paste0(turns$series, time),
      role = ifelse(is_stick, "peer", "penstock"), turn = turns$run, per_second = turns$value,
      problem = "", version = ifelse(is_stick, versions[turns$series], "")
    )
  }
  failures <- lapply(unique(failing), function(contender) {
    data.frame(
      case = failed_requests, contender, role = "penstock", turn = NA, per_second = NA,
      problem = failed_requests, version = ""
    )
  })
  rows <- bind_rows(c(list(rows), failures))
  rows <- cbind(rows, suite = "", factors = "", ranked = TRUE)
  rows$entry <- paste(rows$case, rows$contender, sep = "\n")
  keys <- c(machine = "machine", server = "PostgreSQL", Java = "Java", delay = "delay")
  modifyList(suite_of(rows), lapply(c(keys, engines = "engines"), stated))
}
