set.seed(3)

# A plan whose threads each take `steps` in order, which gives their milliseconds by label. With a
# `pace`, a timer starts each loop that many milliseconds after the last.
plan_file <- function(steps, runs = 3, pace = 0, loops = 30, threads = 2, failing = "",
                      name = "plan.jtl") {
  thread_rows <- function(run, thread) {
    elapsed <- round(steps * exp(rnorm(length(steps) * loops, 0, 0.03)))
    within <- matrix(elapsed, length(steps))
    loop_starts <- cumsum(c(0, pmax(pace, colSums(within))))[seq_len(loops)]
    start <- rep(loop_starts, each = length(steps)) + c(apply(within, 2, cumsum)) - elapsed
    ok <- !(names(steps) == failing & seq_along(elapsed) <= length(steps))
    sprintf(
      "%.0f,%.0f,%s,Users 1-%d,%s",
      1.7e12 + run * 1e7 + start, elapsed, names(steps), thread, tolower(ok)
    )
  }
  run_rows <- function(run) {
    c("timeStamp,elapsed,label,threadName,success", unlist(Map(thread_rows, run, seq_len(threads))))
  }
  input_file(unlist(lapply(seq_len(runs), run_rows)), name)
}

table_file <- function(...) input_file(table_around(c(5, 50), ...))

# A folder as jmeter/run leaves it. `speed` scales the routes' rates.
echo_folder <- function(speed = 1, ...) {
  rates <- c(async = 900, sync = 400, pooled = 600, none = 1500) * speed
  runs <- data.frame(threads = c(5, 50), lapply(rates, `*`, exp(rnorm(20, 0, 0.03))))
  folder <- dirname(input_file(csv_lines(runs), "throughput.csv"))
  latency <- data.frame(
    threads = runs$threads, series = rep(names(rates), each = 20), run = rep(1:10, each = 2),
    p50_ms = 1000 * runs$threads / unlist(runs[-1]), p90_ms = 300, p99_ms = 400, max_ms = 500
  )
  input_file(csv_lines(latency), "latency.csv", folder)
  stated <- unlist(modifyList(list(
    date = "2026-01-01T12:00:00Z", schedule = "10 runs", machine = "Test CPU, 2 cores, 8 GiB",
    system = "Linux 6.1", Java = "17.0.1", JMeter = "5.6.3", PostgreSQL = "15.4",
    Penstock = "0.1.0", pgjdbc = "42.7.1", HikariCP = "5.1.0", "Spring Boot" = "3.3.0",
    layout = "JMeter, the service and PostgreSQL share this machine",
    delay = "0 ms round trip added between service and database",
    connections = "async 1, sync 1, pooled 10 (HikariCP's default), none 0"
  ), list(...)))
  input_file(paste0(names(stated), ": ", stated), "environment.txt", folder)
  folder
}

expect_outcome <- function(new, old, status, texts = character(), ...) {
  result <- against_baseline(read_results(new), old, gates_of(...))
  expect_equal(result$status, status)
  for (text in texts) expect_says(result$printed, text)
  invisible(result$printed)
}

flow <- c(home = 100, search = 100)

test_that("a plan whose steps are all slower fails, from one run or several", {
  for (runs in 1:3) {
    old <- plan_file(flow, runs)
    slower <- paste0("2 threads, ", names(flow), ": slower, at 0.3")
    expect_outcome(plan_file(3 * flow, runs), old, 3, slower)
    expect_outcome(plan_file(flow, runs), old, 0, "No regression")
    expect_outcome(plan_file(flow / 3, runs), old, 0, "No regression")
  }
})

test_that("one slower step fails, however little of the plan's time it takes", {
  steps <- c(home = 1000, search = 20, pay = 1000)
  for (runs in c(1, 3)) {
    for (step in names(steps)) {
      new <- plan_file(replace(steps, step, 3 * steps[step]), runs)
      printed <- expect_outcome(new, plan_file(steps, runs), 3)
      blamed <- sub(" at 0[.]3.*", "", grep("mean time", printed, value = TRUE))
      expect_equal(blamed, sprintf("2 threads, %s (mean time): slower,", step))
    }
  }
})

test_that("a timer that holds the rate hides no slower step", {
  old <- plan_file(flow, pace = 1000)
  expect_outcome(plan_file(3 * flow, pace = 1000), old, 3, "Regression in 2 of 4 comparisons.")
  expect_outcome(plan_file(flow, pace = 1000), old, 0)
})

test_that("steps faster than JMeter's clock, and single samples, are not misjudged", {
  instant <- function() plan_file(c(ping = 0.5), 1, pace = 10)
  expect_outcome(instant(), instant(), 0)
  single <- function(steps) plan_file(steps, 1, loops = 1, threads = 1)
  expect_outcome(single(3 * flow), single(flow), 4, "1 thread, home: too few turns.")
})

test_that("names like the echo's routes make no yardstick", {
  lookalikes <- list(
    c("async", "sync", "pooled", "none"), c("/async/a", "/sync/b"), c("penstock", "limit", "pgjdbc")
  )
  for (labels in lookalikes) {
    steps <- setNames(rep(100, length(labels)), labels)
    expect_outcome(plan_file(2 * steps), plan_file(steps), 3)
  }
  users_folder <- function(speed) {
    dirname(input_file("machine: mine", "environment.txt", echo_folder(speed)))
  }
  expect_outcome(users_folder(0.5), users_folder(1), 3, "5 threads, none: slower")
  beside_ours <- function(rate) {
    input_file(table_around(5, async = rate, sync = rate), "mine.csv", echo_folder())
  }
  expect_outcome(beside_ours(50), beside_ours(100), 3, "5 threads, sync: slower")
  unknown_service <- function(speed) echo_folder(speed, pgjdbc = NULL, HikariCP = NULL)
  expect_outcome(unknown_service(0.5), unknown_service(1), 3, "5 threads, pooled: slower")
})

test_that("every series of a table is judged, in any order or letter case", {
  rate <- c(90, 300)
  old <- table_file(a = rate, b = rate)
  expect_outcome(table_file(a = rate / 3, b = rate / 3), old, 3, "Regression in 6 of 6")
  expect_outcome(table_file(a = rate, b = rate / 3), old, 3, "50 threads, b: slower, at 0.33")
  expect_outcome(table_file(a = rate, b = rate * 3), old, 0)
  expect_outcome(table_file(B = rate, A = rate, c = rate), old, 0)
})

test_that("a table's typical time is judged, and its tail is not", {
  timed <- function(p50, p99) table_file(rate = c(9, 9), P50_ms = p50, p99_ms = c(p99, p99))
  expect_outcome(timed(c(0, 6), 9), timed(c(0, 2), 9), 3, "50 threads, rate (p50 time): slower")
  expect_outcome(timed(c(0, 2), 90), timed(c(0, 2), 9), 0)
  expect_outcome(table_file(rate = c(9, 9)), timed(c(0, 2), 9), 0, "one of the runs has p50_ms")
})

test_that("a series that is new is named, and one that has vanished does not pass", {
  expect_outcome(table_file(a = 1:2, b = 3:4), table_file(a = 1:2), 0, "5 threads, b: new.")
  expect_outcome(plan_file(flow[1]), plan_file(flow), 4, "2 threads, search: vanished.")
  expect_outcome(table_file(a = 1:2), table_file(a = 1:2, none = 3:4), 4, "none: vanished.")
  paths <- c("/orders/sync/all" = 100, "/mail/sync/all" = 100)
  expect_outcome(plan_file(paths[1]), plan_file(paths), 4, "/mail/sync/all: vanished.")
  new <- file.path(echo_folder(), "throughput.csv")
  writeLines(csv_lines(read.csv(new)[-4]), new)
  expect_outcome(new, echo_folder(), 4, "5 threads, pooled: vanished.")
})

test_that("samples without a label are compared whatever their files are called", {
  unlabelled <- function(ms, name) plan_file(c("HTTP Request" = ms), name = name)
  old <- unlabelled(100, "before.jtl")
  expect_outcome(unlabelled(300, "after.jtl"), old, 3, "2 threads, HTTP Request: slower")
  expect_outcome(unlabelled(100, "after.jtl"), old, 0)
})

test_that("requests that newly fail are a regression, in any step", {
  failing <- function(step) plan_file(flow, failing = step)
  expect_outcome(failing("search"), plan_file(flow), 3, "failed requests, search: newly fails.")
  expect_outcome(failing("search"), failing("home"), 3, "failed requests, search: newly fails.")
  expect_outcome(failing("search"), failing("search"), 0, "failed requests, search: still fails.")
  expect_outcome(plan_file(flow), failing("search"), 0)
})

test_that("the echo service's other routes are yardsticks while they are the same", {
  old <- echo_folder()
  expect_outcome(echo_folder(0.5), old, 0, "The yardstick sync ran at 0.")
  expect_outcome(echo_folder(0.5), file.path(old, "throughput.csv"), 0)
  expect_outcome(echo_folder(1 / 3), old, 4, "5 threads, async: yardsticks slower")
  expect_outcome(echo_folder(c(1, 1, 1 / 3, 1)), old, 4, "The yardstick pooled ran at 0.3")
  expect_outcome(
    echo_folder(c(0.5, 0.35, 0.35, 1), pgjdbc = "43.0"), old, 3,
    c("5 threads, async: slower", "sync was pgjdbc 42.7.1, and is now pgjdbc 43.0.")
  )
  delayed <- echo_folder(c(0.5, 0.1, 0.3, 1), delay = "2 ms")
  expect_outcome(delayed, old, 4, "5 threads, async: other delay")
})

test_that("a percentile is judged when it is named", {
  tail_of <- function(ms) jtl_file(0:1199 * 1000, rep(c(rep(100, 49), ms), 24))
  expect_outcome(tail_of(400), tail_of(150), 0)
  expect_outcome(tail_of(400), tail_of(150), 3, "echo (p99 time): slower", percentile = 0.99)
  expect_outcome(tail_of(400), tail_of(150), 0, percentile = 0.9)

  slower_tail <- echo_folder()
  latency <- read.csv(file.path(slower_tail, "latency.csv"))
  latency$p99_ms[latency$series == "async"] <- 800
  writeLines(csv_lines(latency), file.path(slower_tail, "latency.csv"))
  expect_outcome(slower_tail, echo_folder(), 0)
  expect_outcome(slower_tail, echo_folder(), 3, "async (p99 time): slower", percentile = 0.99)
  expect_error(expect_outcome(slower_tail, echo_folder(), 0, percentile = 0.95), "no column p95_ms")
})

test_that("an error rate may rise as far as its tolerance", {
  failing <- function(every) jtl_file(0:2999 * 100, 50, ok = 1:3000 %% every != 0)
  expect_outcome(failing(20), failing(100), 0, "still fails")
  expect_outcome(
    failing(20), failing(100), 3, "error rate, echo: fails more, from 1% to 5%.",
    error_tolerance = 0.01
  )
  expect_outcome(failing(20), failing(100), 0, error_tolerance = 0.05)
  expect_outcome(failing(1000), failing(9999), 3, "newly fails")
  expect_outcome(failing(1000), failing(9999), 0, error_tolerance = 0.01)
  expect_outcome(failing(1), failing(9999), 3, "newly fails")
  expect_outcome(failing(1), failing(9999), 3, "fails more", error_tolerance = 0.01)
  expect_error(
    expect_outcome(echo_folder(), echo_folder(), 0, error_tolerance = 0.01), "count errors"
  )
})

test_that("a pause in both runs does not hide that they are alike", {
  paused <- function() jtl_file(0:59 * 100 + rep(0:2, each = 20) * 60000, 100, threads = 1)
  expect_outcome(paused(), paused(), 0)
})

test_that("the command judges load tests, and its statuses differ", {
  old <- echo_folder()
  slower <- echo_folder(1.5 * c(0.7, 1, 1, 1))

  result <- run_report(slower, "--baseline", old)

  expect_equal(result$status, 3)
  expect_says(result$output, "50 threads, async: slower, at 0.")
  expect_equal(readLines(file.path(slower, "report.md"))[3], "Regression in 3 of 3 comparisons.")
  expect_equal(run_report(slower, "--baseline", old, "--tolerance=40%")$status, 0)
  expect_equal(run_report(old, "--baseline", old)$status, 1)
  expect_equal(run_report(old, "--baseline", slower, "--tolerance", "ten")$status, 2)
  expect_equal(run_report(old, "--tolerance", "5")$status, 2)
})
