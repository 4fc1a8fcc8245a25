# JMeter's samples as points of throughput and latency against load.

# A level of active threads has held once it has lasted this long, with so many samples a thread.
held_seconds <- 0.5
held_samples <- 5

# The stretches of one run in which the number of active threads stayed the same. JMeter notes that
# number as a sample ends, and samples come in the order of their ends.
stretches <- function(active, start, end) {
  same <- rle(fcoalesce(active, 0L))
  last <- cumsum(same$lengths)
  from <- c(min(start), end[head(last, -1)])
  data.frame(
    threads = same$values, samples = same$lengths, last, from, seconds = (end[last] - from) / 1000
  )
}

# One point, or one for each level of a stepped load. Only successes count as throughput here, so
# that a service cannot seem to scale by failing fast.
run_points <- function(requests, threads, may_step) {
  point <- function(threads, elapsed, ok, seconds) {
    c(list(threads = threads, value = per_second(sum(ok), seconds)), figures_of(elapsed, ok))
  }
  if (may_step) {
    all <- stretches(requests$active, requests$start, requests$end)
    held <- all[all$threads > 0 & all$seconds >= held_seconds, ]
    held <- held[held$samples >= held_samples * held$threads, ]
  }
  points <- if (may_step && uniqueN(held$threads) > 1) {
    lapply(split(held, held$threads), function(level) {
      rows <- sequence(level$samples, level$last - level$samples + 1)
      point(level$threads[1], requests$elapsed[rows], requests$ok[rows], sum(level$seconds))
    })
  } else {
    list(point(threads, requests$elapsed, requests$ok, seconds_of(requests$start, requests$end)))
  }
  as.data.frame(rbindlist(points))
}

# Calls `summary` with each run's requests and its row of `study$runs`.
for_each_run <- function(study, summary) {
  requests <- requests_of(study$samples)
  if (nrow(study$runs) == 1) {
    return(list(summary(requests, study$runs)))
  }
  rows <- split(seq_len(nrow(requests)), requests$run)
  lapply(study$runs$run, function(i) summary(requests[rows[[i]]], study$runs[i, ]))
}

# A row for each point, numbered within its series and load.
load_points <- function(study) {
  points <- bind_rows(for_each_run(study, function(requests, run) {
    cbind(
      series = run$series, rate = run$rate, run_points(requests, run$threads, !study$is_sweep),
      # Between the first answer and the last, so that a long but steady latency costs nothing.
      pace = per_second(nrow(requests) - 1, diff(range(requests$end)) / 1000)
    )
  }))
  points$run <- rowidv(points, c("series", "threads", "rate"))
  points[order(match(points$series, study$series), points$threads, points$rate), ]
}

point_latencies <- function(points) {
  measures <- c("p50_ms", "p90_ms", "p99_ms", "max_ms")
  bind_rows(lapply(measures, function(measure) {
    cbind(points[c("series", "threads", "rate", "run")], measure, value = points[[measure]])
  }))
}
