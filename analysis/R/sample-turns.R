# JMeter's samples as turns, to compare with a baseline's.

most_parts <- 6

# A row for each turn of each label's rate, whose `measure` is empty, and of its times. A turn is a
# run, or a part of one where there are too few runs. Only successful samples count.
sample_turns <- function(study, percentile) {
  runs <- study$runs
  load <- if (study$is_rated) {
    paste(whole(runs$rate), "a second")
  } else {
    count_of(runs$threads, "thread")
  }
  is_few <- ave(runs$run, runs$series, load, FUN = length) < fewest_turns
  times <- list(mean_ms = mean)
  if (!is.na(percentile)) {
    times[[percentile_measure(percentile)]] <- function(ms) percentile_of(ms, percentile)
  }
  # JMeter's clock counts whole milliseconds, and that of jmeter/run microseconds.
  tick <- if (study$is_sweep) 0.001 else 1
  turns <- study$samples[, if (any(ok)) {
    label_turns(.SD, times, tick, is_few[run])
  }, by = c("run", "label"), .SDcols = c("start", "end", "elapsed", "ok", "thread")]
  if (nrow(turns) == 0) {
    return(no_turns)
  }
  rows <- data.frame(
    series = judged_names(study, turns$run, turns$label), case = load[turns$run],
    measure = turns$measure, value = turns$value
  )
  rows <- rows[is.finite(rows$value), ]
  cbind(rows, run = rowidv(rows, c("series", "case", "measure")))
}

no_turns <- data.frame(series = "", case = "", measure = "", value = 0, run = 0)[0, ]

judged_names <- function(study, run, label) {
  names <- one_line(label_names(label))
  series <- study$runs$series[run]
  ifelse(length(study$series) == 1 | series == names, names, paste0(series, ": ", names))
}

# The parts only tell the noise: they are scaled so that together they have the run's figure.
label_turns <- function(samples, times, tick, in_parts) {
  turns_of <- function(figure, values, summary) {
    if (!in_parts || length(values) == 0) {
      return(figure)
    }
    part <- ceiling(seq_along(values) * most_parts / length(values))
    parts <- vapply(split(values, as.integer(part)), summary, 0, USE.NAMES = FALSE)
    figure * parts / exp(mean(log(parts)))
  }
  elapsed <- samples$elapsed[samples$ok]
  values <- lapply(times, function(time) {
    summary <- function(ms) max(tick, time(ms))
    turns_of(summary(elapsed), elapsed, summary)
  })
  # A thread's time from one sample to its next shows the pace even when threads start in bursts.
  cycles <- ave(samples$end, samples$thread, FUN = function(end) c(diff(end), NA))
  rate <- per_second(length(elapsed), seconds_of(samples$start, samples$end))
  # Trimmed, since one pause of the whole test would pass for great noise.
  rates <- turns_of(rate, cycles[!is.na(cycles)], function(ms) 1 / max(tick, mean(ms, trim = 0.2)))
  values <- c(list(as.numeric(rates)), values)
  list(measure = rep(names(values), lengths(values)), value = unlist(values, use.names = FALSE))
}

# The samples and errors of each label, over all runs. NULL for a table.
error_counts <- function(study) {
  if (!is.null(study$samples)) {
    counts <- study$samples[, list(samples = .N, errors = sum(!ok)), by = c("run", "label")]
    names <- judged_names(study, counts$run, counts$label)
    rowsum(as.data.frame(counts)[c("samples", "errors")], names)
  }
}
