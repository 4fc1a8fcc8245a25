# How throughput depends on threads: a straight line, and the Universal Scalability Law (USL).

# Two rows for each series. A model that cannot be fitted has NA for figures, and a note.
fit_all <- function(runs) {
  bind_rows(lapply(unique(runs$series), function(series) {
    own <- runs[runs$series == series, ]
    fits <- rbind(fit_linear(own$threads, own$value), fit_usl(own$threads, own$value))
    cbind(series, runs = nrow(own), fits)
  }))
}

fit_row <- function(model, ...) {
  row <- list(
    model = model, intercept = NA_real_, slope = NA_real_, lambda = NA_real_, sigma = NA_real_,
    kappa = NA_real_, peak_threads = NA_real_, r_squared = NA_real_, note = ""
  )
  data.frame(modifyList(row, list(...)))
}

too_few <- function(model, threads, needed) {
  has <- length(unique(threads))
  if (has < needed) {
    fit_row(model, note = sprintf("not fitted: needs %d thread counts, has %d", needed, has))
  }
}

judge_fit <- function(fit, threads, throughput) {
  if (varies(throughput)) {
    residual <- throughput - predict_fit(fit, threads)
    fit$r_squared <- 1 - sum(residual^2) / sum((throughput - mean(throughput))^2)
    if (is_poor(fit)) fit$note <- "poor fit: explains under half of the variation"
  } else {
    fit$note <- "flat: throughput does not vary"
  }
  fit
}

varies <- function(values) diff(range(values)) > 1e-12 * max(values)

least_squares_line <- function(x, y) {
  slope <- cov(x, y) / var(x)
  list(slope = slope, intercept = mean(y) - slope * mean(x))
}

fit_linear <- function(threads, throughput) {
  if (!is.null(unfitted <- too_few("linear", threads, 2))) {
    return(unfitted)
  }
  fit <- do.call(fit_row, c("linear", least_squares_line(threads, throughput)))
  judge_fit(fit, threads, throughput)
}

usl <- function(threads, lambda, sigma, kappa) {
  lambda * threads / (1 + sigma * (threads - 1) + kappa * threads * (threads - 1))
}

predict_fit <- function(fit, threads) {
  if (fit$model == "linear") {
    fit$intercept + fit$slope * threads
  } else {
    usl(threads, fit$lambda, fit$sigma, fit$kappa)
  }
}

# Least squares within 0 <= sigma <= 1 and kappa >= 0. nls() gives up on flat or exact data, so this
# solves for lambda, which is linear, and searches the other two from several starts.
fit_usl <- function(threads, throughput) {
  if (!is.null(unfitted <- too_few("usl", threads, 4))) {
    return(unfitted)
  }
  most <- max(threads)
  # On this scale a step in either coordinate bends the curve about equally.
  coefficients <- function(point) {
    sigma <- min(expm1(point[[1]]) / most, 1)
    kappa <- expm1(point[[2]]) / most^2
    shape <- usl(threads, 1, sigma, kappa)
    list(lambda = sum(shape * throughput) / sum(shape^2), sigma = sigma, kappa = kappa)
  }
  misfit <- function(point) {
    sum((throughput - do.call(usl, c(list(threads), coefficients(point))))^2) / sum(throughput^2)
  }
  upper <- log1p(c(most, 100 * most^2))
  starts <- expand.grid(c(0, 0.5, 1) * upper[1], c(0, 1, 3))
  searches <- apply(starts, 1, nlminb, misfit, lower = 0, upper = upper, simplify = FALSE)
  best <- searches[[which.min(vapply(searches, `[[`, 0, "objective"))]]$par
  fit <- do.call(fit_row, c("usl", coefficients(replace(best, best < 1e-5, 0))))
  if (fit$kappa > 0) fit$peak_threads <- max(1, sqrt((1 - fit$sigma) / fit$kappa))
  judge_fit(fit, threads, throughput)
}

is_fitted <- function(fits) !is.na(fits$slope) | !is.na(fits$lambda)

is_poor <- function(fits) !is.na(fits$r_squared) & fits$r_squared < 0.5
