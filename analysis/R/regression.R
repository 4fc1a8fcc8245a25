# Whether anything has become slower since an earlier run. The entries of the role "penstock" are
# judged, and the others are their yardsticks.

fewest_turns <- 3
false_alarms <- 0.05
# An interval that reaches below this share of the earlier rate has ruled out too little.
vaguest_share <- 1 / 3

# A row for each of Penstock's entries in either run, and one for each contender over all cases.
compare_runs <- function(new, old, tolerance) {
  ours <- function(suite) {
    rows <- rbind(suite$entries, suite$problems)
    rows[rows$role == "penstock", c("case", "contender", "entry")]
  }
  rows <- unique(rbind(ours(new), ours(old)))
  sticks <- yardsticks(new, old)
  changes <- lapply(seq_len(nrow(rows)), function(i) {
    entry_change(rows$entry[i], sticks[sticks$case == rows$case[i], ], new, old)
  })
  if (length(changes) > 0) {
    rows <- allow_for_drift(allow_for_luck(cbind(rows, bind_rows(changes)), sticks), sticks)
    judge(rbind(rows, over_all_cases(rows, sticks)), tolerance)
  }
}

# The other contenders' entries that both runs have, and the logarithm of each one's `change`.
# One whose version changed is left out, since its change may be its own.
yardsticks <- function(new, old) {
  sticks <- new$entries[c("case", "contender", "role", "version")]
  sticks$new <- seq_len(nrow(sticks))
  sticks$old <- match(new$entries$entry, old$entries$entry)
  sticks <- sticks[sticks$role != "penstock" & !is.na(sticks$old), ]
  sticks <- sticks[sticks$version == old$entries$version[sticks$old], ]
  sticks$change <- estimate_each(seq_len(nrow(sticks)), function(i) {
    unpaired_ratio(by_turn(new, sticks$new[i]), by_turn(old, sticks$old[i]))
  })$estimate
  sticks$luck <- sticks$change - ave(sticks$change, sticks$case)
  sticks
}

# An entry's rates over the geometric mean of the yardsticks' in the same turn.
relative_rates <- function(suite, entry, sticks) {
  rates <- by_turn(suite, entry)
  turns <- names(rates)
  for (stick in sticks) rates <- rates / by_turn(suite, stick)[turns]^(1 / length(sticks))
  rates[!is.na(rates)]
}

entry_change <- function(entry, sticks, new, old) {
  row <- data.frame(
    yardsticks = nrow(sticks), plain = NA, estimate = NA, variance = NA, freedom = NA,
    verdict = absence(entry, new, old)
  )
  if (is.na(row$verdict)) {
    now <- match(entry, new$entries$entry)
    then <- match(entry, old$entries$entry)
    row$plain <- median(by_turn(new, now)) / median(by_turn(old, then))
    rates <- list(relative_rates(new, now, sticks$new), relative_rates(old, then, sticks$old))
    if (min(lengths(rates)) < fewest_turns) {
      row$verdict <- "too few turns"
    } else {
      row[c("estimate", "variance", "freedom")] <- as.list(do.call(unpaired_ratio, rates))
    }
  }
  row
}

# Why an entry has no rates to compare, or NA.
absence <- function(entry, new, old) {
  reasons <- c(
    "still fails" = entry %in% new$problems$entry && entry %in% old$problems$entry,
    "newly fails" = entry %in% new$problems$entry,
    "no longer fails" = entry %in% old$problems$entry && startsWith(entry, failed_requests),
    "vanished" = !entry %in% new$entries$entry,
    "new" = !entry %in% old$entries$entry
  )
  names(which(reasons))[1]
}

# A process can be lucky for a whole run, as with its compiled code, and its turns do not show
# that. How far the yardsticks of a case disagree about their change does.
allow_for_luck <- function(rows, sticks) {
  freedom <- nrow(sticks) - length(unique(sticks$case))
  if (freedom >= fewest_turns) {
    variance <- sum(sticks$luck^2) / freedom * (1 + 1 / pmax(rows$yardsticks, 1))
    wider <- which(variance > rows$variance)
    rows$variance[wider] <- variance[wider]
    rows$freedom[wider] <- freedom
  }
  rows
}

# A case without yardsticks takes the machine's change from the other cases, and its spread too.
allow_for_drift <- function(rows, sticks) {
  changes <- tapply(sticks$change, sticks$case, mean)
  cases <- length(changes)
  alone <- which(rows$yardsticks == 0 & !is.na(rows$estimate))
  rows$bare <- seq_len(nrow(rows)) %in% alone & cases < fewest_turns
  for (i in setdiff(alone, which(rows$bare))) {
    drift <- c(mean(changes), var(changes) * (1 + 1 / cases), cases - 1)
    parts <- c("estimate", "variance", "freedom")
    rows[i, parts] <- as.list(combine(rbind(rows[i, parts], drift), c(1, -1)))
  }
  rows
}

# Catches a slowdown that is everywhere, but too small to be sure of in any one case.
over_all_cases <- function(rows, sticks) {
  rows <- rows[!is.na(rows$estimate) & (rows$yardsticks > 0 | nrow(sticks) == 0), ]
  # One process may run all of a contender's cases, so that its luck does not average out.
  luck <- tapply(sticks$luck, sticks$contender, mean)
  shared <- if (length(luck) > 1) var(luck) * (1 + 1 / length(luck)) else 0
  bind_rows(lapply(split(rows, rows$contender), function(cases) {
    if (nrow(cases) > 1) {
      row <- cases[1, ]
      row[c("estimate", "variance", "freedom")] <- as.list(average(cases) + c(0, shared, 0))
      row$case <- paste("mean of", count_of(nrow(cases), "case"))
      row$plain <- exp(mean(log(cases$plain)))
      row
    }
  }))
}

# The intervals share the chance of a false alarm among them, as Bonferroni's do.
judge <- function(rows, tolerance) {
  rows <- with_ratio(rows, false_alarms / max(1, sum(!is.na(rows$estimate))))
  open <- is.na(rows$verdict)
  rows$verdict[open] <- "no regression"
  rows$verdict[open & rows$low < vaguest_share] <- "too noisy"
  rows$verdict[open & rows$low > 1 / (1 - tolerance)] <- "faster"
  rows$verdict[open & rows$high < 1 - tolerance] <- "slower"
  rows
}
