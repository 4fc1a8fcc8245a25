# JMeter's figures for each label and in total, by the definitions of its dashboard.

percentiles <- c(p50_ms = 0.5, p90_ms = 0.9, p95_ms = 0.95, p99_ms = 0.99)

# Type 6 is the estimator of Commons Math, which the dashboard uses.
percentile_of <- function(elapsed, shares) {
  as.numeric(quantile(elapsed, shares, type = 6, names = FALSE))
}

# Failed samples count in every figure, as they do in JMeter's.
figures_of <- function(elapsed, ok) {
  times <- c(mean(elapsed), percentile_of(elapsed, c(0, percentiles, 1)))
  c(
    list(samples = length(ok), errors = sum(!ok)),
    setNames(as.list(times), c("mean_ms", "min_ms", names(percentiles), "max_ms"))
  )
}

# figures_of() each group. One sort serves them all, since a file may have 50,000 labels.
figures_by <- function(samples, keys) {
  groups <- samples[, list(count = .N, successes = sum(ok), mean_ms = mean(elapsed)), keyby = keys]
  count <- groups$count
  sorted <- samples$elapsed[do.call(order, unname(as.list(samples)[c(keys, "elapsed")]))]
  before <- cumsum(count) - count
  times <- lapply(c(min_ms = 0, percentiles, max_ms = 1), function(share) {
    place <- pmin(pmax(share * (count + 1), 1), count)
    below <- sorted[before + floor(place)]
    below + place %% 1 * (sorted[before + ceiling(place)] - below)
  })
  data.frame(
    as.list(groups)[keys],
    samples = count, errors = count - groups$successes, mean_ms = groups$mean_ms, times
  )
}

seconds_of <- function(start, end) (max(end) - min(start)) / 1000

# NA for samples that took no time on JMeter's clock.
per_second <- function(count, seconds) ifelse(seconds > 0, count / seconds, NA)

# A row for each label and the total, at each series and load. Runs of the same load are pooled.
label_statistics <- function(study) {
  loads <- study$runs[c("series", "threads", "rate")]
  summarise <- function(samples, keys) {
    rows <- figures_by(samples, keys)
    spans <- samples[, list(start = min(start), end = max(end)), keyby = c(keys, "run")]
    set(spans, j = "seconds", value = (spans$end - spans$start) / 1000)
    spans <- spans[, lapply(.SD, sum), keyby = keys, .SDcols = "seconds"]
    cbind(rows, seconds = spans$seconds)
  }
  labels <- summarise(study$samples, c("load", "label"))
  labels$label <- label_names(labels$label)
  totals <- cbind(summarise(requests_of(study$samples), "load"), label = total_label)
  rows <- rbind(cbind(labels, is_total = FALSE), cbind(totals, is_total = TRUE))
  rows$throughput <- per_second(rows$samples, rows$seconds)
  rows <- cbind(loads[rows$load, ], rows[names(rows) != "load"], row.names = NULL)
  rows[order(match(rows$series, study$series), rows$threads, rows$rate, rows$is_total), ]
}

# The most frequent response codes of failed requests.
failure_codes <- function(study) {
  samples <- study$samples
  failed <- samples[!samples$ok & !samples$is_transaction]
  set(failed, j = "series", value = study$runs$series[failed$run])
  counts <- as.data.frame(failed[, list(count = .N), by = c("series", "label", "code")])
  head(counts[order(-counts$count), ], 20)
}

# The rate and mean time in each of `count` equal parts of a span. Samples count where they end.
time_slices <- function(end, elapsed, from, count) {
  width <- (max(end) - from) / count
  slice <- pmin(pmax(as.integer(ceiling((end - from) / width)), 1L), count)
  samples <- tabulate(slice, count)
  times <- rowsum(as.numeric(elapsed), slice)[, 1] / samples[samples > 0]
  list(rate = 1000 * samples / width, mean_ms = replace(rep(NA, count), samples > 0, times))
}

# The interval of the total throughput, from its runs, or else from consecutive parts of the one.
throughput_interval <- function(study, throughput) {
  requests <- requests_of(study$samples)
  parts <- min(10L, nrow(requests) %/% 5L)
  rates <- if (nrow(study$runs) > 1) {
    requests[, list(rate = per_second(.N, seconds_of(start, end))), by = "run"]$rate
  } else if (parts >= 2 && !is.na(throughput)) {
    time_slices(requests$end, requests$elapsed, min(requests$start), parts)$rate
  }
  mean_interval(rates[!is.na(rates)], throughput)
}
