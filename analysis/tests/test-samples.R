# InstalledJMeterIT in the module jmeter holds these figures against JMeter's own dashboard.

figures <- function(report) read.csv(file.path(report$out, "statistics.csv"))

test_that("a ramp-up is one run, whatever its pauses", {
  report <- report_on(jtl_file(0:9 * 2000, 100, ok = 1:10 != 4, threads = 10))
  expect_match(report$printed[1], "^Throughput was 0.552 a second \\(95% interval .* one run of 18")
  expect_says(report$printed, "10% of the samples failed (1 of 10).")
  expect_says(written(report, "report.md"), "| echo | 503 | 1 |")
})

test_that("steps are no rivals, and one that always fails is reported", {
  report <- report_on(jtl_file(0:19 * 50, 50, c("async", "sync"), ok = c(TRUE, FALSE)))
  expect_equal(figures(report)$throughput, c(10 / 0.95, 10 / 0.95, 20))
  expect_says(report$printed, '50% of the samples failed (10 of 20): 100% of "sync".')
  expect_false(any(grepl("times the|Speed-up", written(report, "report.md"))))
})

test_that("the thinnest files make a report without a warning", {
  files <- list(
    jtl_file(0, 0), jtl_file(0, 5, ok = FALSE), jtl_file(1:30, 1, paste0("page", 1:30)),
    input_file(c("timeStamp,elapsed,success", "1700000000000,5,true"))
  )
  for (file in files) {
    expect_silent(report <- report_on(file))
    expect_false(any(grepl("\\b(NA|NaN|Inf)\\b", c(report$printed, written(report, "report.md")))))
  }
})

test_that("the total leaves out transactions, and no figure has an empty one", {
  messages <- c("OK", "OK", sprintf('"%s : %d, failing: 0"', transaction_message, c(2, 0)))
  file <- jtl_file(c(0, 100, 0, 900), c(100, 100, 200, 0), letters[1:4], message = messages)
  statistics <- label_statistics(read_load(file))
  expect_equal(statistics$label, c("a", "b", "c", "Total"))
  expect_equal(statistics$throughput, c(10, 10, 5, 10))
})

test_that("a repeated header starts a run, and a pause only gets a note", {
  rows <- function(from) csv_samples(from + 0:19 * 100, 100)
  joined <- read_lines(jtl_header, rows(0), jtl_header, rows(1e5))
  expect_equal(label_statistics(joined)$throughput, c(10, 10))
  appended <- read_lines(jtl_header, rows(0), rows(1e5))
  expect_equal(label_statistics(appended)$throughput, rep(40 / 102, 2))
  expect_says(appended$notes, "nothing ran for 98 s")
  expect_length(read_load(jtl_file(0:19 * 30000, 100))$notes, 0)
})

test_that("a stepped load gives a point for each level that held", {
  level <- function(threads, from, loops = 10) {
    csv_samples(from + rep(seq_len(loops) - 1, each = threads) * 100, 100, threads = threads)
  }
  rows <- unlist(Map(level, c(1:4, 2), 0:4 * 1000, c(10, 10, 10, 10, 1)))
  report <- report_on(input_file(c(jtl_header, rows)))
  expect_match(report$printed[1], "^The load reaches 40 requests a second at 4 threads")
  fits <- read.csv(file.path(report$out, "fit.csv"))
  expect_equal(c(fits$runs[1], fits$slope[1], fits$lambda[2]), c(4, 10, 10), tolerance = 1e-4)
})

test_that("labels or files are rivals when the user says so", {
  both <- jtl_file(c(0:19 * 50, 0:9 * 100), rep(c(50, 100), c(20, 10)), rep(c("a", "b"), c(20, 10)))
  expect_match(report_on(both, compare = "labels")$printed[1], "^a has 2.00 times .* of b")
  files <- c(
    jtl_file(0:19 * 50, 50, name = "new-1.jtl"), jtl_file(0:9 * 100, 100, name = "old-1.jtl")
  )
  expect_match(report_on(files, compare = "files")$printed[1], "^new has 2.00 times .* of old")
  expect_equal(rival_names(c("pool-10.jtl", "pool-20.jtl.gz")), c("pool-10", "pool-20"))
  expect_error(read_load(files, compare = "labels"), "needs at least two labels")
})

test_that("the interval covers the true rate about 95 times in 100", {
  set.seed(1)
  covers <- replicate(300, {
    ends <- cumsum(rexp(500, 50 / 1000))
    range <- mean_interval(time_slices(ends, ends, 0, 10L)$rate)
    range$low < 50 && range$high > 50
  })
  expect_equal(mean(covers), 0.95, tolerance = 0.04)
})

test_that("a run that slows down says so, and one that ramps up does not", {
  drift <- function(...) drift_within_runs(read_load(input_file(c(jtl_header, ...))))
  elapsed <- round(seq(100, 200, length.out = 400))
  expect_match(
    drift(csv_samples(cumsum(elapsed) - elapsed, elapsed, threads = 1)),
    "drifted: .* throughput went from [89].* to 5.* and the mean time went from 1[01]. to 19. ms"
  )
  expect_null(drift(csv_samples(0:99 * 100, 100, threads = 1), csv_samples(1e4 + 0:799 * 50, 100)))
})

test_that("a stall shows in the timeline", {
  plot <- timeline_plot(read_load(jtl_file(c(0:99, 200:299) * 100, 50)))
  rates <- plot$data[plot$data$panel == "Samples a second", ]
  expect_equal(unique(rates$value[rates$time > 11 & rates$time < 19]), 0)
  expect_equal(rates$value[1], 10, tolerance = 0.01)
})

# Three runs of two seconds, as jmeter/run saves them. A server answers at most `capacity` a second.
sweep_rows <- function(series, threads, rate, capacity, failing = 0) {
  due <- seq(0, 2000, length.out = 2 * c(na.omit(rate), capacity)[1] + 1)[-1]
  end <- pmax(due + 0.25, seq_along(due) * 1000 / capacity)
  sprintf(
    "%.0f,%.3f,q,,,%s,%d,%s,%d,%s",
    1.7e12 + due, end - due, tolower(seq_along(due) > failing), threads, series,
    rep(1:3, each = length(due)), if (is.na(rate)) "" else rate
  )
}

sweep_file <- function(...) {
  columns <- "timeStamp,elapsed,label,responseCode,responseMessage,success,allThreads"
  header <- paste0(columns, ",sweepSeries,sweepRun,sweepRate")
  input_file(c(header, unlist(list(...))), "samples.csv")
}

test_that("a sweep's series are rivals, with times below a millisecond", {
  sweep <- function(speed) {
    drivers <- rep(c("pgjdbc", "penstock"), 2)
    dirname(sweep_file(Map(sweep_rows, drivers, c(1, 1, 2, 2), NA, speed * c(50, 100))))
  }
  report <- report_on(sweep(1))
  expect_match(report$printed[1], "^penstock has 1.99 times the throughput of pgjdbc at 2 threads")
  expect_equal(unique(figures(report)$p50_ms), 0.25)
  slower <- against_baseline(read_results(sweep(0.5)), sweep(1))
  expect_says(slower$printed, "2 threads, penstock: q: slower, at 0.50")
})

test_that("a rate holds if answers keep its pace and succeed", {
  rates <- c(50, 100, 200)
  report <- report_on(sweep_file(
    Map(sweep_rows, "a", 9, rates, 150), Map(sweep_rows, "b", 9, rates, 900),
    Map(sweep_rows, "c", 9, rates, 900, failing = 10)
  ))
  expect_match(report$printed[1], "that a held is 100 a second, .* 0.25 ms .* between that and 200")
  expect_match(report$printed[2], "that b held is 200 a second, .* No higher rate was tried")
  expect_match(report$printed[3], "^c held no rate in every run, not even 50")
  expect_says(written(report, "report.md"), "| a | 200 | 150 | 0% | 334 |")
  expect_true(file.exists(file.path(report$out, "rate.png")))
})
