# Ratios between series, and how sure they are.

# The ratio of two means with its 95% interval: Welch's t interval on the ratio's logarithm, whose
# variance comes from the delta method. No interval where the noise cannot be estimated.
mean_ratio <- function(a, b) {
  ratio <- mean(a) / mean(b)
  margin <- NA_real_
  if (length(a) > 1 && length(b) > 1 && (varies(a) || varies(b))) {
    runs <- c(length(a), length(b))
    variances <- c(var(a / mean(a)), var(b / mean(b))) / runs
    freedom <- sum(variances)^2 / sum(variances^2 / (runs - 1))
    margin <- qt(0.975, freedom) * sqrt(sum(variances))
  }
  data.frame(ratio, low = ratio / exp(margin), high = ratio * exp(margin))
}

# Student's 95% interval for the mean of `values`, laid around `centre`. NA below two values.
mean_interval <- function(values, centre = mean(values)) {
  count <- length(values)
  margin <- if (count > 1) qt(0.975, count - 1) * sd(values) / sqrt(count) else NA
  list(low = max(0, centre - margin), high = centre + margin)
}

values_at <- function(runs, series, threads) {
  runs$value[runs$series == series & runs$threads == threads]
}

thread_counts <- function(runs, series) sort(unique(runs$threads[runs$series == series]))

# A row for each thread count that both series have, or NULL.
speedups <- function(runs, of, over) {
  shared <- intersect(thread_counts(runs, of), thread_counts(runs, over))
  bind_rows(lapply(shared, function(threads) {
    ratio <- mean_ratio(values_at(runs, of, threads), values_at(runs, over, threads))
    cbind(of, over, threads, ratio)
  }))
}

# With nothing to compare it to, a series is compared to itself at its fewest threads.
scaling <- function(runs, of) {
  counts <- thread_counts(runs, of)
  over <- paste("itself at", count_of(counts[1], "thread"))
  bind_rows(lapply(counts[-1], function(threads) {
    ratio <- mean_ratio(values_at(runs, of, threads), values_at(runs, of, counts[1]))
    cbind(of, over, threads, ratio)
  }))
}

verdict <- function(ratios) {
  sure <- ifelse(ratios$low > 1, "faster", ifelse(ratios$high < 1, "slower", "within noise"))
  ifelse(is.na(sure), "noise unknown", sure)
}

# Two summaries over all thread counts, from runs paired by threads and order. NULL if none pair.
overall <- function(runs, of, over) {
  pairs <- merge(runs[runs$series == of, ], runs[runs$series == over, ], by = c("threads", "run"))
  if (nrow(pairs) > 0) {
    a <- pairs$value.x
    b <- pairs$value.y
    line <- if (varies(b)) least_squares_line(b, a) else list(slope = NA, intercept = NA)
    c(line, list(of = of, over = over, ratio = mean(a) / mean(b), baseline_mean = mean(b)))
  }
}
