threads <- rep(c(5, 10, 20, 30, 40, 50), each = 3)

test_that("the linear fit agrees with lm()", {
  set.seed(1)
  throughput <- 1000 + 20 * threads + rnorm(18, sd = 80)
  fit <- fit_linear(threads, throughput)
  reference <- lm(throughput ~ threads)
  expect_equal(c(fit$intercept, fit$slope), unname(coef(reference)))
  expect_equal(fit$r_squared, summary(reference)$r.squared)
})

test_that("the USL fit recovers the coefficients and the peak", {
  fit <- fit_usl(threads, 900 * threads / (1 + 0.1 * (threads - 1) + 1e-3 * (threads^2 - threads)))
  expect_equal(c(fit$lambda, fit$sigma, fit$kappa) / c(900, 0.1, 1e-3), rep(1, 3), tolerance = 1e-3)
  expect_equal(fit$peak_threads, 30, tolerance = 1e-3)
})

test_that("the USL fit is never worse than the curve that made the data", {
  set.seed(2)
  for (i in 1:60) {
    counts <- rep(sort(sample(sample(c(8, 64, 1000), 1), 6)), 2)
    truth <- usl(counts, 10^runif(1, -1, 6), runif(1)^3, runif(1)^3 / max(counts))
    noisy <- truth * exp(rnorm(12, sd = sample(c(0.01, 0.1, 1), 1)))
    fitted <- predict_fit(fit_usl(counts, noisy), counts)
    expect_lte(sum((noisy - fitted)^2), sum((noisy - truth)^2))
  }
})

test_that("flat, proportional and falling throughput are fitted", {
  flat <- fit_usl(threads, rep(500, 18))
  expect_equal(c(flat$lambda, flat$sigma, flat$kappa), c(500, 1, 0), tolerance = 1e-5)
  expect_equal(flat$note, "flat: throughput does not vary")
  expect_equal(fit_linear(threads, rep(500, 18))$slope, 0)
  ideal <- fit_usl(threads, 70 * threads)
  expect_equal(c(ideal$lambda, ideal$sigma, ideal$kappa, ideal$peak_threads), c(70, 0, 0, NA))
  expect_equal(fit_usl(threads, 1000 / threads)$peak_threads, 1)
})

test_that("a fit says when it is poor or impossible", {
  expect_match(fit_usl(threads, rep(c(100, 900), 9))$note, "poor fit")
  expect_equal(fit_usl(1:3, 4:6)$note, "not fitted: needs 4 thread counts, has 3")
  expect_equal(fit_linear(c(5, 5), 1:2)$note, "not fitted: needs 2 thread counts, has 1")
})

test_that("the interval matches one worked by hand", {
  # Each mean has a relative variance of 0.01 / 3, which gives 4 degrees of freedom and t = 2.776.
  ratio <- mean_ratio(c(180, 200, 220), c(90, 100, 110))
  expect_equal(unlist(ratio), c(ratio = 2, low = 1.5943, high = 2.5089), tolerance = 1e-4)
})

test_that("the interval holds the true ratio 95 times in 100", {
  set.seed(3)
  held <- replicate(1500, {
    ratio <- mean_ratio(rnorm(4, 1500, 150), rnorm(7, 1000, 40))
    ratio$low < 1.5 && 1.5 < ratio$high
  })
  expect_lt(abs(mean(held) - 0.95), 0.02)
})

test_that("there is no interval without an estimate of the noise", {
  expect_equal(verdict(mean_ratio(200, c(99, 101))), "noise unknown")
  expect_equal(verdict(mean_ratio(c(200, 200), c(100, 100))), "noise unknown")
})

test_that("the slope and the ratio of means use only rows that have both series", {
  study <- study_of("threads,async,sync", "1,,999", "1,100,100", "2,300,200", "3,500,300", "4,9,")
  expect_equal(
    overall_lines(study$overall), c("slope of async on sync: 2.000", "ratio of means: 1.500")
  )
  expect_says(overall_reason(study$overall), "intercept is -100 and the mean of sync is 200")
  expect_says(overall_reason(study$overall), "= 2.000 - 0.500")
})
