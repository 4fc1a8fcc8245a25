# A run against its baseline: the exit status, and the words for it.

regressions <- c("slower", "newly fails", "fails more")
passes <- c("no regression", "faster")
unjudged <- c(
  "vanished", "too few turns", "too noisy", "other machine", "other delay", "yardsticks slower"
)
# A fall below this share of the earlier rate is more than a machine's usual swing. Its cause may be
# something that the contenders share, so yardsticks cannot excuse it.
deepest_swing <- 0.4

# What a run may not do, as shares: slow down by more than `tolerance`, also in the `percentile` of
# its times, or raise an error rate by more than `error_tolerance`. The last two may be NA.
gates_of <- function(tolerance = 0.1, percentile = NA, error_tolerance = NA) {
  list(tolerance = tolerance, percentile = percentile, error_tolerance = error_tolerance)
}

# A gate that the results cannot feed must not pass in silence.
check_gates <- function(results, gates) {
  if (is.null(results$load$samples)) {
    measure <- percentile_measure(gates$percentile)
    if (!all(measure %in% tolower(results$load$latency$measure))) {
      bad_input(
        results$files[1], NA, "there is no column %s; give --percentile one that there is", measure
      )
    }
    if (!is.na(gates$error_tolerance)) {
      bad_input(results$files[1], NA, "only JMeter's samples count errors; drop --error-tolerance")
    }
  }
}

# Both runs as suites, in a list of `new`, `old` and any `notes` on what was left out.
as_suites <- function(new, old, path, gates) {
  kind <- function(run) if (is.null(run$suite)) "a load test" else quoted(run$suite$name)
  if (kind(old) != kind(new)) {
    bad_input(path, NA, "this baseline is of %s, not %s; name one that is", kind(old), kind(new))
  }
  check_gates(new, gates)
  check_gates(old, gates)
  if (is.null(new$suite)) {
    return(loads_as_suites(new$load, old$load, gates))
  }
  list(new = new$suite, old = old$suite)
}

# The status, the lines to print and the blocks for the report.
against_baseline <- function(results, path, gates = gates_of()) {
  tolerance <- gates$tolerance
  baseline <- read_results(path, results$encoding, results$compare)
  if (any(normalizePath(baseline$files) %in% normalizePath(results$files))) {
    bad_input(path, NA, "this is the new run itself; name an earlier one")
  }
  suites <- as_suites(results, baseline, path, gates)
  new <- suites$new
  old <- suites$old
  rows <- compare_runs(new, old, tolerance)
  if (is.null(rows)) bad_input(path, NA, "neither run has a contender with the role penstock")
  sticks <- yardsticks(new, old)
  swings <- exp(vapply(split(sticks$change, sticks$contender), mean, 0))
  rows <- withhold_verdicts(rows, new, old, swings)
  outcome <- baseline_outcome(rows, suites$errors, tolerance)
  slowed <- swings[swings < max(1 - tolerance, deepest_swing)]
  notes <- c(
    sprintf("The yardstick %s ran at %s times its earlier rate.", names(slowed), times(slowed)),
    suites$notes,
    baseline_notes(new, old, rows)
  )
  flagged <- rows[rows$verdict %in% c(regressions, unjudged, "still fails", "new"), ]
  change <- ifelse(is.na(flagged$ratio), "", paste0(", at ", ratio_text(flagged)))
  list(
    status = outcome$status,
    printed = c(
      "", outcome$text,
      sprintf("%s, %s: %s%s.", flagged$case, flagged$contender, flagged$verdict, change),
      error_lines(suites$errors), sprintf("Note: %s", notes)
    ),
    verdict = list(outcome$text),
    blocks = section(
      "Against the baseline", bullets(c(error_lines(suites$errors), notes)), baseline_guide,
      baseline_table(rows)
    )
  )
}

# Takes back the verdicts that the circumstances of the two runs do not support. `swings` holds
# each yardstick's new rate over its old one.
withhold_verdicts <- function(rows, new, old, swings) {
  differs <- function(key) {
    length(new[[key]]) > 0 && length(old[[key]]) > 0 && !setequal(new[[key]], old[[key]])
  }
  if (differs("machine")) rows$verdict[rows$bare] <- "other machine"
  fallen <- !rows$bare & (rows$plain < deepest_swing | any(swings < deepest_swing))
  rows$verdict[rows$verdict %in% passes & fallen] <- "yardsticks slower"
  # A delay slows each route by another factor, so no route is a yardstick for it.
  if (differs("delay")) rows$verdict[!is.na(rows$ratio)] <- "other delay"
  rows
}

baseline_outcome <- function(rows, errors, tolerance) {
  all <- c(rows$verdict, errors$verdict)
  share <- function(verdicts) {
    sprintf("%s of %s", whole(sum(all %in% verdicts)), count_of(length(all), "comparison"))
  }
  if (any(all %in% regressions)) {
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
  gone <- setdiff(old$entries$contender, c(new$entries$contender, rows$contender))
  c(
    differing(keys, vapply(new[keys], said, ""), vapply(old[keys], said, "")),
    differing(versions$contender, versions$version.x, versions$version.y),
    sprintf("%s has no figures in the new run, so it is no yardstick.", gone),
    if (any(rows$bare)) {
      sprintf(
        "With no yardstick in %s, a slower machine looks like a regression.",
        count_of(sum(rows$bare), "comparison")
      )
    }
  )
}

baseline_guide <- paste(
  "The change is the new rate over the old, or the old time over the new, so below 1 is slower.",
  "Where there are yardsticks, it is relative to theirs in the same turn. The plain change",
  "includes the machine's own. The intervals widen with their number, so that the chance of any",
  "false alarm stays within 5%."
)

baseline_table <- function(rows) {
  rows <- rows[order(!rows$verdict %in% regressions, !rows$verdict %in% unjudged), ]
  words <- c("case", "contender", "verdict")
  filled_table(left = words, c(
    rows[words],
    list(change = ratio_text(rows), "plain change" = times_or_blank(rows$plain))
  ))
}
