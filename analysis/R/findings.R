# What the figures mean, in plain sentences.

# A series that reaches this share of "none" is held back by something other than its database.
ceiling_share <- 0.9

findings <- function(study) {
  comparisons <- if (length(study$baselines) == 0) {
    scaling_finding(study)
  } else {
    unlist(Map(speedup_finding, list(study), study$pairs$of, study$pairs$over))
  }
  c(comparisons, ceiling_finding(study))
}

speedups_of <- function(study, of, over) {
  bind_rows(list(study$speedups[study$speedups$of == of & study$speedups$over == over, ]))
}

# The comparison at the most threads, with its interval.
headline <- function(top) {
  sprintf(
    switch(verdict(top),
      "within noise" = "%1$s and %2$s are within noise of each other %4$s, at a ratio of %3$s %5$s",
      "slower" = "%1$s is slower than %2$s %4$s, with %3$s times its throughput %5$s",
      "%1$s has %3$s times the throughput of %2$s %4$s %5$s"
    ),
    top$of, top$over, times(top$ratio), at_threads(top$threads), certainty(top)
  )
}

figure_interval <- function(range) {
  sprintf("95%% interval %s to %s", figure(range$low), figure(range$high))
}

certainty <- function(ratio) {
  if (is.na(ratio$low)) {
    "(this may be noise: an interval needs at least two differing runs on each side)"
  } else {
    sprintf("(95%% interval %s)", interval(ratio))
  }
}

speedup_finding <- function(study, of, over) {
  rows <- speedups_of(study, of, over)
  if (is.null(rows)) {
    return(paste(of, "and", over, "share no thread count, so cannot be compared."))
  }
  paste(c(paste0(headline(tail(rows, 1)), "."), verdict_summary(rows)), collapse = " ")
}

verdict_summary <- function(rows) {
  if (nrow(rows) == 1 || all(is.na(rows$low))) {
    return(NULL)
  }
  # A headline of noise has two subjects, so "it" would be unclear.
  is_noise <- verdict(tail(rows, 1)) == "within noise"
  subject <- if (is_noise) gsub("%", "%%", rows$of[1], fixed = TRUE) else "It"
  phrases <- c(
    "faster" = paste(subject, "is faster %s."), "slower" = paste(subject, "is slower %s."),
    "within noise" = "The difference is within noise %s.",
    "noise unknown" = "The noise is unknown %s."
  )
  groups <- split(rows$threads, factor(verdict(rows), names(phrases)), drop = TRUE)
  where <- if (length(groups) == 1) "at every thread count" else vapply(groups, at_threads, "")
  sprintf(phrases[names(groups)], where)
}

scaling_finding <- function(study) {
  runs <- study$throughput
  counts <- thread_counts(runs, study$subject)
  means <- vapply(counts, function(threads) mean(values_at(runs, study$subject, threads)), 0)
  best <- which.max(means)
  range <- mean_interval(values_at(runs, study$subject, counts[best]))
  opening <- sprintf(
    "%s reaches %s requests a second %s%s",
    if (study$subject == total_label) "The load" else study$subject, figure(means[best]),
    at_threads(counts[best]), if (is.na(range$low)) "" else sprintf(" (%s)", figure_interval(range))
  )
  if (length(counts) == 1) {
    return(paste0(opening, ", the only thread count measured."))
  }
  shown <- study$scaling[if (best == 1) length(counts) - 1 else best - 1, ]
  paste0(
    opening, ", its best. ",
    sprintf(
      "Its throughput %s is %s times that %s %s.",
      at_threads(shown$threads), times(shown$ratio), at_threads(counts[1]), certainty(shown)
    ),
    if (verdict(shown) == "within noise") " The difference is within noise."
  )
}

ceiling_finding <- function(study) {
  shares <- study$ceiling
  if (is.null(shares)) {
    return(NULL)
  }
  limited <- shares[shares$ratio >= ceiling_share, ]
  if (nrow(limited) == 0) {
    closest <- shares[which.max(shares$ratio), ]
    return(sprintf(
      'Without a database, "none" sets the ceiling. %s comes closest, with %.0f%% of it %s%s.',
      closest$of, floor(100 * closest$ratio + 1e-9), at_threads(closest$threads),
      if (verdict(closest) == "within noise") ", so the load generator may be the limit" else ""
    ))
  }
  groups <- split(limited$threads, factor(limited$of, unique(limited$of)))
  sprintf(
    paste(
      "The load generator (with the web server) is the limit for %s. There, throughput is at least",
      '%.0f%% of "none", which uses no database, so real differences may be larger than they look.'
    ),
    paste(names(groups), vapply(groups, at_threads, ""), collapse = ", and for "),
    100 * ceiling_share
  )
}

overall_lines <- function(overall) {
  slope <- if (is.na(overall$slope)) "not fitted" else sprintf("%.3f", overall$slope)
  c(
    sprintf("slope of %s on %s: %s", overall$of, overall$over, slope),
    sprintf("ratio of means: %.3f", overall$ratio)
  )
}

overall_reason <- function(overall) {
  if (is.na(overall$slope)) {
    return(sprintf("A slope needs runs in which the throughput of %s differs.", overall$over))
  }
  sprintf(
    paste(
      "The ratio says how much more %1$s serves in all, and is the one to quote. The slope says",
      "how much %1$s gains when %2$s gains one request a second. They differ when the fitted line",
      "misses zero. Its intercept is %3$s and the mean of %2$s is %4$s, so",
      "ratio = slope + intercept / mean = %5$.3f %6$s %7$.3f."
    ),
    overall$of, overall$over, figure(round(overall$intercept, 6)), figure(overall$baseline_mean),
    overall$slope, if (overall$intercept < 0) "-" else "+",
    abs(overall$intercept) / overall$baseline_mean
  )
}
