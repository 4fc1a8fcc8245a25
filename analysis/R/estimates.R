# What a suite's turns say, and how surely. A pause of the machine ruins single turns, so every
# estimate here resists outliers.

# The median, between the order statistics that hold it 95% of the time. Below six turns no pair
# does, and the interval is the range.
median_interval <- function(values) {
  count <- length(values)
  rank <- max(1, qbinom(0.025, count, 0.5))
  ends <- if (count > 1) sort(unname(values))[c(rank, count + 1 - rank)] else c(NA, NA)
  c(rate = median(values), low = ends[1], high = ends[2])
}

# The mean without the highest and the lowest seventh, with Yuen's variance of it.
trimmed_mean <- function(values) {
  values <- sort(unname(values))
  count <- length(values)
  kept <- values[seq_len(count - 2 * (count %/% 7)) + count %/% 7]
  freedom <- length(kept) - 1
  if (freedom < 1) {
    return(c(estimate = kept[1], variance = NA, freedom = NA))
  }
  winsorised <- pmin(pmax(values, kept[1]), max(kept))
  variance <- (count - 1) * var(winsorised) / (length(kept) * freedom)
  c(estimate = mean(kept), variance = variance, freedom = freedom)
}

# A weighted sum of independent estimates, a row each, with Welch's degrees of freedom.
combine <- function(parts, weights) {
  variances <- weights^2 * parts[, "variance"]
  total <- sum(variances)
  freedom <- if (isTRUE(total == 0)) Inf else total^2 / sum(variances^2 / parts[, "freedom"])
  c(estimate = sum(weights * parts[, "estimate"]), variance = total, freedom = freedom)
}

average <- function(parts) combine(parts, 1 / nrow(parts))

# The logarithm of a / b, turn by turn, which cancels whatever slowed both.
paired_ratio <- function(a, b) {
  shared <- intersect(names(a), names(b))
  logs <- log(a[shared] / b[shared])
  trimmed_mean(logs[is.finite(logs)])
}

# The same for turns that did not alternate, such as those of two runs.
unpaired_ratio <- function(a, b) {
  combine(rbind(trimmed_mean(log(a)), trimmed_mean(log(b))), c(1, -1))
}

# A data frame with a row for the estimate that `estimator` makes of each item.
estimate_each <- function(items, estimator) {
  shape <- c(estimate = 0, variance = 0, freedom = 0)
  as.data.frame(t(vapply(unname(items), estimator, shape)))
}

# Adds the ratio and its interval to estimates of logarithms. `miss` is the chance on each side.
with_ratio <- function(rows, miss = 0.025) {
  margin <- qt(1 - miss, rows$freedom) * sqrt(rows$variance)
  rows$ratio <- exp(rows$estimate)
  rows$low <- exp(rows$estimate - margin)
  rows$high <- exp(rows$estimate + margin)
  rows
}

# The ratios of entries `of` to entries `over`, leaving out pairs that lack one. NULL if all do.
entry_ratios <- function(suite, of, over, figure = "per_second") {
  complete <- !is.na(of) & !is.na(over)
  of <- of[complete]
  over <- over[complete]
  if (length(of) > 0) {
    estimates <- estimate_each(seq_along(of), function(i) {
      paired_ratio(by_turn(suite, of[i], figure), by_turn(suite, over[i], figure))
    })
    entries <- suite$entries
    with_ratio(data.frame(
      entries[of, c("case", "factors", "contender", "ranked")],
      rival = entries$contender[over], of, over, estimates, row.names = NULL
    ))
  }
}

# Each entry against the contender that `rivals` names for it, in the same case.
against_contender <- function(suite, rivals, figure = "per_second") {
  entries <- suite$entries
  rivals[rivals == entries$contender] <- ""
  over <- match(paste(entries$case, rivals, sep = "\n"), entries$entry)
  entry_ratios(suite, seq_along(over), over, figure)
}

# Each contender X-suffix against X, or against X with another suffix.
against_plain <- function(suite, suffix, plain = "", figure = "per_second") {
  against_contender(suite, sub(paste0(suffix, "$"), plain, suite$entries$contender), figure)
}

# Each entry against itself in the case that differs only in having `key` at level `base`.
against_level <- function(suite, key, base) {
  entries <- suite$entries
  level <- level_of(entries$factors, key)
  rest <- paste(entries$contender, other_factors(entries$factors, key))
  over <- match(paste(rest, base), paste(rest, level))
  entry_ratios(suite, seq_along(over), replace(over, level == base, NA))
}
