# JMeter's samples, summed up into runs.

summarise_samples <- function(samples, file) {
  nested <- is_subsample(samples)
  samples <- samples[!nested, ]
  samples <- samples[order(samples$start), ]
  samples$series <- sample_series(samples$label, file)
  by_series <- split(samples, factor(samples$series, unique(samples$series)))
  by_run <- lapply(by_series, function(samples) split(samples, run_numbers(samples)))
  by_run <- unlist(by_run, recursive = FALSE, use.names = FALSE)
  runs <- bind_rows(lapply(by_run, summarise_run, file))
  measures <- c("p50_ms", "p90_ms", "p99_ms", "max_ms")
  list(
    throughput = data.frame(series = runs$series, threads = runs$threads, value = runs$throughput),
    latency = name_series(stack_columns(as.matrix(runs[measures]), runs$threads), runs$series),
    sampled = bind_rows(Map(run_and_parts, by_run, runs$threads, runs$throughput)),
    unlabelled = intersect(series_from_path(file), setdiff(runs$series, samples$label)),
    failures = runs[runs$failed > 0, c("series", "failed")],
    notes = c(
      run_notes(runs, file),
      if (any(nested)) {
        sprintf("%s: left out %s.", basename(file), count_of(sum(nested), "sub-sample"))
      }
    )
  )
}

# In CSV, the redirects and embedded resources of "home" follow it as "home-0", "home-1" and so on.
# They lie within its time, unlike a step of the plan that is called "home-2" and comes next.
is_subsample <- function(samples) {
  numbered <- grepl("-[0-9]+$", samples$label, perl = TRUE)
  parent <- pmax(cummax(seq_along(numbered) * !numbered), 1)
  end <- samples$start + samples$elapsed
  numbered & !numbered[parent] & samples$thread == samples$thread[parent] &
    startsWith(samples$label, paste0(samples$label[parent], "-")) &
    (samples$start < end[parent] | end <= end[parent])
}

# The label names the series, unless it says less than the file's name does.
sample_series <- function(labels, file) {
  distinct <- unique(labels)
  route <- sprintf("^(?:\\w+ )?(?:https?://[^/]+)?/(%s)(/.*)?$", paste(routes, collapse = "|"))
  series <- one_line(sub(route, "\\1", distinct, perl = TRUE))
  from_path <- series_from_path(file)
  series[series %in% c("", "HTTP Request")] <- from_path
  if (length(series) == 1 && !tolower(series) %in% routes && from_path %in% routes) {
    series <- from_path
  }
  series[match(labels, distinct)]
}

# "async-10-run2.jtl" is of the series async, and "old_20.jtl" of old.
series_from_path <- function(file) {
  stem <- one_line(tools::file_path_sans_ext(basename(file)))
  route <- intersect(strsplit(tolower(stem), "[^a-z]+")[[1]], routes)
  name <- sub("([-_. ]+(t|r|run|threads)?[-_]?[0-9]+(t|threads)?)+$", "", stem)
  if (length(route) == 1) route else if (grepl("^(run)?[0-9]*$", name)) "results" else name
}

# JMeter appends to an existing file, and a plan may run thread groups in turn. So a run ends when
# all its thread groups have, or at a pause far longer than a thread takes between two samples.
run_numbers <- function(samples) {
  last <- nrow(samples)
  position <- seq_len(last)
  group <- sub("-[0-9]+$", "", samples$thread, perl = TRUE)
  groups_over <- cummax(ave(position, group, FUN = max)) == position
  cycles <- unlist(lapply(split(samples$start, samples$thread), diff), use.names = FALSE)
  pause <- max(1000, 10 * quantile(cycles, 0.5, type = 1), na.rm = TRUE)
  idle <- samples$start[-1] - cummax(samples$start + samples$elapsed)[-last]
  cumsum(c(TRUE, idle > pause | (groups_over[-last] & idle >= 0)))
}

summarise_run <- function(samples, file) {
  series <- samples$series[1]
  row <- min(samples$row)
  seconds <- (max(samples$start + samples$elapsed) - min(samples$start)) / 1000
  if (!any(samples$ok)) {
    bad_input(file, row, "every sample of this run of %s failed", quoted(series))
  }
  if (seconds == 0) {
    bad_input(file, row, "this run of %s took under a millisecond; run it longer", quoted(series))
  }
  threads <- max(length(unique(samples$thread)), samples$active, na.rm = TRUE)
  ms <- quantile(samples$elapsed[samples$ok], c(0.5, 0.9, 0.99, 1), type = 1, names = FALSE)
  data.frame(
    series, threads,
    throughput = sum(samples$ok) / seconds,
    failed = sum(!samples$ok),
    ramping = isTRUE(median(samples$all_active) < 0.8 * threads),
    p50_ms = ms[1], p90_ms = ms[2], p99_ms = ms[3], max_ms = ms[4]
  )
}

# A run's mean time, then its rate and mean time in each of up to six consecutive parts. The parts
# only tell the noise: they are scaled so that together they have the figure of the whole run.
run_and_parts <- function(samples, threads, throughput) {
  # JMeter's clock counts whole milliseconds.
  mean_ms <- function(ms) max(1, mean(ms))
  part_means <- function(ms) {
    vapply(split(ms, ceiling(seq_along(ms) * 6 / length(ms))), mean_ms, 0, USE.NAMES = FALSE)
  }
  around <- function(figure, parts) {
    if (length(parts) == 0) figure else figure * parts / exp(mean(log(parts)))
  }
  elapsed <- samples$elapsed[samples$ok]
  # A thread's time from one sample to its next shows the pace even when threads start in bursts.
  cycles <- ave(samples$start, samples$thread, FUN = function(start) c(diff(start), NA))
  rates <- around(throughput, 1 / part_means(cycles[!is.na(cycles)]))
  times <- c(mean_ms(elapsed), around(mean_ms(elapsed), part_means(elapsed)))
  data.frame(
    series = samples$series[1], threads,
    measure = rep(c("mean_ms", ""), c(length(times), length(rates))),
    part = seq_along(c(times, rates)) > 1, value = c(times, rates)
  )
}

run_notes <- function(runs, file) {
  counts <- table(runs$series)
  several <- counts[counts > 1]
  c(
    sprintf(
      "%s: pauses or thread groups divide %s into %d runs.",
      basename(file), names(several), several
    ),
    sprintf(
      "%s: for most samples of %s, fewer than its %s were active.",
      basename(file), runs$series[runs$ramping], count_of(runs$threads[runs$ramping], "thread")
    )
  )
}
