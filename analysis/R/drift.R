# Whether the figures moved while the load stayed the same.

least_drift <- 1.1
drift_false_alarms <- 0.01

# The end of a straight line over its start, if that is a sure and notable change. Otherwise NULL.
drift_of <- function(time, values) {
  time <- time[is.finite(values)]
  values <- values[is.finite(values)]
  if (length(values) < 6 || uniqueN(time) < 3 || !varies(values)) {
    return(NULL)
  }
  line <- least_squares_line(time, values)
  ends <- pmax(line$intercept + line$slope * range(time), min(values))
  is_notable <- max(ends) > least_drift * min(ends)
  if (is_notable && cor.test(time, values)$p.value < drift_false_alarms) ends
}

# From run to run, with each value relative to the mean at its load.
drift_between_runs <- function(runs, load = runs$threads) {
  runs$relative <- runs$value / ave(runs$value, runs$series, load)
  unlist(lapply(split(runs, factor(runs$series, unique(runs$series))), function(own) {
    ends <- drift_of(own$run, own$relative)
    if (!is.null(ends)) {
      sprintf(
        "The throughput of %s drifted: it %s by %s from its first run to its last.",
        own$series[1], if (ends[2] > ends[1]) "rose" else "fell",
        percent(signif(abs(ends[2] / ends[1] - 1), 2))
      )
    }
  }), use.names = FALSE)
}

# Within the longest stretch of each run at one number of threads, so that ramp-up is no drift.
drift_within_runs <- function(study) {
  unlist(for_each_run(study, function(requests, run) {
    all <- stretches(requests$active, requests$start, requests$end)
    steady <- all[which.max(all$seconds), ]
    if (steady$samples < 100 || steady$seconds == 0) {
      return(NULL)
    }
    rows <- seq(to = steady$last, length.out = steady$samples)
    slices <- time_slices(requests$end[rows], requests$elapsed[rows], steady$from, 10L)
    moved <- function(what, values, unit) {
      ends <- drift_of(seq_along(values), values)
      if (!is.null(ends)) {
        sprintf("%s went from %s to %s %s", what, figure(ends[1]), figure(ends[2]), unit)
      }
    }
    changes <- c(
      moved("throughput", slices$rate, "a second"), moved("the mean time", slices$mean_ms, "ms")
    )
    if (length(changes) > 0) {
      sprintf(
        "The run%s drifted: with the same threads, %s.",
        if (nrow(study$runs) > 1) paste(" in", run$file) else "", and_list(changes)
      )
    }
  }))
}
