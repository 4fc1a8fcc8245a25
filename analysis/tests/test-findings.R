findings_for <- function(...) findings(study_of(table_around(...)))

test_that("async is compared with each database series", {
  said <- findings_for(c(5, 50), pooled = c(100, 600), sync = c(50, 100), async = c(101, 300))
  expect_equal(said, c(
    paste(
      "async has 3.00 times the throughput of sync at 50 threads (95% interval 2.87 to 3.14).",
      "It is faster at every thread count."
    ),
    paste(
      "async is slower than pooled at 50 threads, with 0.50 times its throughput",
      "(95% interval 0.48 to 0.52). It is slower at 50 threads.",
      "The difference is within noise at 5 threads."
    )
  ))
})

test_that("a difference within noise is not called a win", {
  expect_match(findings_for(5, new = 102, old = 100), "^new and old are within noise of each other")
  expect_says(findings(study_of("threads,a,b", "1,20,10")), "this may be noise")
  expect_says(findings_for(1:2, "5%" = c(50, 100), b = c(100, 100)), "5% is slower at 1 thread.")
})

test_that("the load generator is named as the limit only near the ceiling", {
  near <- findings_for(c(5, 50), async = c(500, 950), sync = c(300, 400), none = c(1000, 1000))
  expect_match(near[2], "^The load generator .* is the limit for async at 50 threads[.]")
  far <- findings_for(c(5, 50), async = c(500, 600), sync = c(300, 400), none = c(1000, 1000))
  expect_match(far[2], "async comes closest, with 60% of it at 50 threads[.]$")
  unsure <- findings(study_of("threads,async,none", "5,70,90", "5,100,110"))
  expect_says(unsure, "the load generator may be the limit")
})

test_that("one series is compared with itself", {
  expect_match(
    findings_for(c(1, 4, 8), mine = c(100, 350, 300)),
    "^mine reaches 350 requests a second at 4 threads.* 3.50 times that at 1 thread "
  )
  expect_says(findings_for(c(1, 4), mine = c(100, 99)), "within noise")
})

test_that("series without a common thread count are not compared", {
  expect_says(findings(study_of("threads,a,b", "1,10,", "2,,20")), "share no thread count")
})

test_that("a series called none is a ceiling only among the echo's routes", {
  expect_match(findings_for(5, gzip = 50, none = 100), "^gzip is slower than none")
})

test_that("Penstock's pool is compared with the other pools", {
  said <- findings_for(5, async = 400, pooled = 100, database = 300, r2dbc = 150)
  expect_says(said, "database has 3.00 times the throughput of pooled")
  expect_says(said, "database has 2.00 times the throughput of r2dbc")
})

test_that("a drift from run to run is reported, and noise is not", {
  set.seed(1)
  drift <- function(trend) {
    rates <- rep(c(100, 500), 10) * rep(trend, each = 2) * exp(rnorm(20, 0, 0.02))
    drift_between_runs(read_lines("threads,a", paste0(c(1, 8), ",", rates))$throughput)
  }
  expect_match(drift(seq(1, 0.6, length.out = 10)), "of a drifted: it fell by (3[6-9]|4[0-3])%")
  expect_null(drift(rep(1, 10)))
  expect_null(drift(seq(1, 1.04, length.out = 10)))
})
