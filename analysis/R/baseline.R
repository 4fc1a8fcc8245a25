# A run against its baseline: the exit status, and the words for it.

regressions <- c("slower", "newly fails")
unjudged <- c("vanished", "too few turns", "too noisy", "other machine")
failed_requests <- "failed requests"

# A load test in the shape of a suite: a case for each thread count, and a turn for each run.
load_as_suite <- function(study) {
  runs <- study$throughput
  subject <- study$series[1]
  case <- count_of(runs$threads, "thread")
  rows <- data.frame(
    suite = "the load test", case, factors = "", ranked = TRUE, contender = runs$series,
    entry = paste(case, runs$series, sep = "\n"),
    role = ifelse(runs$series == subject, "penstock", "peer"),
    turn = runs$run, per_second = runs$value, problem = "", version = "", machine = "", server = ""
  )
  if (tolower(subject) %in% tolower(study$failures$series)) {
    failure <- rows[1, ]
    failure[c("case", "entry", "problem")] <- failed_requests
    rows <- rbind(rows, failure)
  }
  stated <- function(key) {
    lines <- grep(paste0("^", key, ": "), study$environment, value = TRUE)
    sub("^[^:]*: ", "", lines)
  }
  keys <- c(machine = "machine", server = "PostgreSQL", Java = "Java", delay = "delay")
  modifyList(suite_of(rows), lapply(c(keys, engines = "engines"), stated))
}

as_suite <- function(results) {
  if (is.null(results$suite)) load_as_suite(results$load) else results$suite
}

# The status, the lines to print and the blocks for the report. `tolerance` is a share.
against_baseline <- function(results, path, tolerance) {
  baseline <- read_results(path)
  if (any(normalizePath(baseline$files) %in% normalizePath(results$files))) {
    bad_input(path, NA, "this is the new run itself; name an earlier one")
  }
  new <- as_suite(results)
  old <- as_suite(baseline)
  if (old$name != new$name) {
    bad_input(path, NA, "this baseline is of %s, not %s", quoted(old$name), quoted(new$name))
  }
  rows <- compare_runs(new, old, tolerance)
  if (is.null(rows)) bad_input(path, NA, "neither run has a contender with the role penstock")
  if (!identical(new$machine, old$machine)) rows$verdict[rows$bare] <- "other machine"
  outcome <- baseline_outcome(rows, tolerance)
  notes <- baseline_notes(new, old, rows)
  flagged <- rows[rows$verdict %in% c(regressions, unjudged, "still fails"), ]
  change <- ifelse(is.na(flagged$ratio), "", paste0(", at ", ratio_text(flagged)))
  list(
    status = outcome$status,
    printed = c(
      "", outcome$text,
      sprintf("%s, %s: %s%s.", flagged$case, flagged$contender, flagged$verdict, change),
      sprintf("Note: %s", notes)
    ),
    blocks = section(
      "Against the baseline", outcome$text, bullets(notes), baseline_guide, baseline_table(rows)
    )
  )
}

baseline_outcome <- function(rows, tolerance) {
  share <- function(verdicts) {
    sprintf("%s of %s", whole(sum(rows$verdict %in% verdicts)), count_of(nrow(rows), "comparison"))
  }
  if (any(rows$verdict %in% regressions)) {
    list(status = 3, text = sprintf("Regression in %s.", share(regressions)))
  } else if (any(rows$verdict %in% unjudged)) {
    list(status = 4, text = sprintf("Undecided: %s could not be judged.", share(unjudged)))
  } else if (all(is.na(rows$ratio))) {
    list(status = 4, text = "Undecided: no case has figures in both runs.")
  } else {
    list(status = 0, text = sprintf(
      "No regression: nothing is surely over %s%% slower. The widest interval reaches down to %s.",
      figure(100 * tolerance), times(min(rows$low, na.rm = TRUE))
    ))
  }
}

baseline_notes <- function(new, old, rows) {
  said <- function(values) if (length(values) > 0) and_list(values) else "not stated"
  differing <- function(what, now, then) {
    sprintf("%s was %s, and is now %s.", what, then, now)[now != then]
  }
  keys <- c("machine", "server", "Java", "delay", "engines")
  versions <- merge(new$versions, old$versions, by = "contender")
  versions <- versions[!versions$contender %in% rows$contender, ]
  c(
    differing(keys, vapply(new[keys], said, ""), vapply(old[keys], said, "")),
    differing(versions$contender, versions$version.x, versions$version.y),
    if (any(rows$bare)) {
      sprintf(
        "With no other contender as a yardstick in %s, a slower machine looks like a regression.",
        count_of(sum(rows$bare), "comparison")
      )
    }
  )
}

baseline_guide <- paste(
  "The change is the new rate over the old, each relative to the other contenders in the same",
  "turn. The plain change includes the machine's own. The intervals widen with their number, so",
  "that the chance of any false alarm stays within 5%."
)

baseline_table <- function(rows) {
  rows <- rows[order(!rows$verdict %in% regressions, !rows$verdict %in% unjudged), ]
  words <- c("case", "contender", "verdict")
  filled_table(left = words, c(
    rows[words],
    list(change = ratio_text(rows), "plain change" = times_or_blank(rows$plain))
  ))
}
