# Two load tests in the shape of suites, to compare them: a case for each thread count, and a turn
# for each run. Every series is judged, unless it is known to be a yardstick.

failed_requests <- "failed requests"
typical_times <- c("mean_ms", "avg_ms", "p50_ms", "median_ms")

# The echo service's routes that run none of Penstock's code, and the libraries that they do run.
yardstick_routes <- list(sync = "pgjdbc", pooled = c("pgjdbc", "HikariCP"), none = "Spring Boot")

loads_as_suites <- function(new, old) {
  ours <- new$of_echo_service && old$of_echo_service
  turns <- list(new = load_turns(new), old = load_turns(old))
  turns$old$series <- as_named_in(new, old, turns$old$series)
  # The echo service is loaded without pauses, so its times say what its rates do.
  measures <- if (ours) "" else intersect(turns$new$measure, turns$old$measure)
  one_sided <- if (!ours) setdiff(c(turns$new$measure, turns$old$measure), measures)
  turns <- lapply(turns, function(rows) rows[rows$measure %in% measures, ])
  sticks <- if (ours) Reduce(intersect, lapply(turns, `[[`, "series"), names(yardstick_routes))
  list(
    new = load_as_suite(new, turns$new, as_named_in(new, new, new$failures$series), sticks),
    old = load_as_suite(old, turns$old, as_named_in(new, old, old$failures$series), sticks),
    notes = sprintf("Only one of the runs has %s, so that time is not judged.", one_sided)
  )
}

# The names that series of `study` have in `new`. Letter case does not tell series apart, and nor
# does a file's name where it only stands in for a label, as in before.jtl and after.jtl.
as_named_in <- function(new, study, series) {
  if (length(new$unlabelled) == 1 && length(study$unlabelled) == 1) {
    series[tolower(series) == tolower(study$unlabelled)] <- new$unlabelled
  }
  names <- c(new$series, study$series)
  names[match(tolower(series), tolower(names))]
}

# A row for each turn of each rate, whose `measure` is empty, and of each typical time. Times count
# because a plan's timers, or its other steps, can hold the rate of a step that has become slower.
load_turns <- function(study) {
  columns <- c("series", "threads", "measure", "run", "value")
  times <- study$latency[tolower(study$latency$measure) %in% typical_times, ]
  turns <- bind_rows(list(cbind(study$throughput, measure = "")[columns], times[columns]))
  turns <- with_samples(turns, study$sampled)
  turns$measure <- tolower(turns$measure)
  timed <- turns$measure != ""
  # A time of zero was rounded to whole milliseconds.
  turns$value[timed] <- 1 / replace(turns$value, turns$value == 0, 1)[timed]
  turns
}

# JMeter's samples tell more than their runs do: a mean time, in place of the median, and parts of
# runs to serve as turns where there are too few runs.
with_samples <- function(turns, sampled) {
  if (is.null(sampled)) {
    return(turns)
  }
  key <- function(rows) paste(rows$series, rows$threads)
  runs <- table(key(turns[turns$measure == "", ]))
  few <- names(runs)[runs < fewest_turns]
  replaced <- key(turns) %in% key(sampled) & (turns$measure != "" | key(turns) %in% few)
  added <- ifelse(key(sampled) %in% few, sampled$part, !sampled$part & sampled$measure != "")
  rbind(turns[!replaced, ], sampled[added, names(turns)])
}

load_as_suite <- function(study, turns, failing, sticks) {
  stated <- function(key) stated_in(study$environment, key)
  versions <- vapply(yardstick_routes[sticks], function(libraries) {
    paste(libraries, lapply(libraries, stated), collapse = " with ")
  }, "")
  is_stick <- turns$series %in% sticks
  rows <- data.frame(
    case = count_of(turns$threads, "thread"),
    contender = paste0(turns$series, sub("(.+)_ms", " (\\1 time)", turns$measure)),
    role = ifelse(is_stick, "peer", "penstock"), turn = turns$run, per_second = turns$value,
    problem = "", version = ifelse(is_stick, versions[turns$series], "")
  )
  failures <- lapply(unique(failing), function(contender) {
    data.frame(
      case = failed_requests, contender, role = "penstock", turn = NA, per_second = NA,
      problem = failed_requests, version = ""
    )
  })
  rows <- cbind(bind_rows(c(list(rows), failures)), suite = "", factors = "", ranked = TRUE)
  rows$entry <- paste(rows$case, rows$contender, sep = "\n")
  keys <- c(machine = "machine", server = "PostgreSQL", Java = "Java", delay = "delay")
  modifyList(suite_of(rows), lapply(c(keys, engines = "engines"), stated))
}
