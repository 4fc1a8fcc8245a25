set.seed(1)

report_of <- function(rows) suite_report(suite_from(rows))

lines_of <- function(rows) unlist(report_of(rows)$blocks)

field <- c(penstock = 120, "penstock-database" = 60, pgjdbc = 50, vertx = 100, limit = 240)

test_that("a directory gets its report and plots, with every kind of outcome", {
  pace <- c(won = 1, lost = 0.7, shown = 0.6, broken = 1)
  rows <- suite_rows(
    "echo", field, c(won = "", lost = "", shown = "", broken = ""),
    noise = 0, speed = function(rows) ifelse(rows$contender == "penstock", pace[rows$case], 1)
  )
  rows$ranked[rows$case == "shown"] <- "false"
  rows <- with_problem(rows, "won", "pgjdbc", "wrong <b>rows</b>,\n| *twice*")
  rows <- with_problem(rows, "broken", "penstock-database", "hung")
  directory <- dirname(results_file(rows))

  expect_silent(printed <- report_on(directory, "")$printed)

  expect_setequal(
    dir(directory), c("results.csv", "report.md", "report.html", "rates.png", "ratios.png")
  )
  expect_says(printed, "against the best peer, Penstock's fastest is ahead in 2 and behind in 1.")
  report <- readLines(file.path(directory, "report.md"), encoding = "UTF-8")
  expect_says(report, "- Machine: Test CPU, 2 cores")
  expect_says(report, "| vertx | peer | 100 (70 to 130) | 9 | 5 |")
  expect_says(report, "| won | penstock | vertx: 1.20 (1.20 to 1.20), ahead | 0.50 (0.50 to 0.50)")
  expect_says(report, "| shown | penstock | vertx: 0.72 (0.72 to 0.72), not ranked |")
  expect_says(report, "in won: wrong &lt;b&gt;rows&lt;/b&gt;, \\| \\*twice\\*")
  expect_equal(tail(report, 4), c(
    "## Cases that Penstock loses", "",
    "- lost: penstock has 0.84 (0.84 to 0.84) of the rate of vertx, the best peer: behind.",
    "- penstock-database has no figures in broken: hung"
  ))
})

test_that("intervals hold the truth 95 times in 100, with an outlier among the turns", {
  covered <- replicate(1000, {
    swing <- exp(rnorm(15, 0, 0.3))
    ours <- setNames(2 * swing * exp(rnorm(15, 0, 0.1)) * c(0.2, rep(1, 14)), 1:15)
    log_ratio <- paired_ratio(ours, rev(setNames(swing * c(rep(1, 14), 0.2), 1:15)))
    ratio <- with_ratio(as.list(log_ratio))
    rate <- median_interval(swing)
    c(ratio$low < 2 && ratio$high > 2, rate[["low"]] < 1 && rate[["high"]] > 1, ratio$low > 1.5)
  })
  expect_equal(rowMeans(covered), c(0.96, 0.96, 1), tolerance = 0.03)
})

test_that("costs are weighted by the work of each turn", {
  rows <- suite_rows("echo", c(penstock = 1), turns = 2)
  rows[c("count", "cpu_us_each", "slowest_us")] <- list(c(1, 3), c(10, 2), c(7, 9))
  entry <- summarise_entries(suite_from(rows))
  expect_equal(c(entry$cpu_us_each, entry$slowest_us), c(4, 9))
})

test_that("a damaged file is refused with its row and the cause", {
  rows <- suite_rows("echo", field, turns = 2)
  refused <- function(lines, message) {
    expect_error(read_results(input_file(lines)), message, fixed = TRUE)
  }
  changed <- function(column, value) {
    rows[[column]][2] <- value
    csv_lines(rows)
  }
  lines <- csv_lines(rows)
  refused(c("format,suite,case,contender", "2,a,b,c"), "row 2: this is format 2")
  refused(csv_lines(rows[names(rows) != "role"]), 'row 1: the header lacks "role"')
  refused(lines[1], "no results below the header")
  refused(c(lines, "1,echo,1,pgj"), "row 12: the row is cut short")
  refused(c(lines[1], paste0(lines[2], lines[3])), "row 2: the row has more cells")
  refused(c(lines, lines), 'row 13: turn 1 of "penstock" in "only" comes twice')
  refused(changed("per_second", 0), 'row 3: "per_second" cannot be 0')
  refused(changed("per_second", NA), 'row 3: the row has neither a "per_second" nor a problem')
  refused(changed("count", "many"), 'row 3: "many" in column "count" is not a number')
  refused(changed("role", "friend"), 'row 3: "friend" is no role')
  refused(changed("role", "peer"), 'row 3: "role" differs from row 2')
  refused(changed("ranked", "maybe"), "row 3: ranked is true or false")
  refused(changed("factors", "big"), "row 3: factors look like")
  refused(changed("suite", "tls"), "row 3: suite \"tls\" follows")
  expect_error(read_results(c(results_file(rows), results_file(rows))), "cannot be pooled")
  expect_error(read_results(dirname(input_file("x"))), "has no results.csv, throughput.csv or")
})

test_that("thin results of any suite make a report without a warning", {
  one_turn <- suite_rows("", c(penstock = 1, pgjdbc = 2), turns = 1)
  failed <- with_problem(one_turn[1, ], "only", "penstock", "no server")
  for (name in c("interfaces", "arrays", "fdw", "scale", "tls")) {
    for (rows in list(one_turn, failed)) {
      rows$suite <- name
      expect_silent(lines <- lines_of(rows))
      expect_false(any(grepl("\\b(NA|NaN|Inf)\\b", lines)))
    }
  }
  expect_silent(printed <- report_on(results_file(transform(one_turn, suite = "echo")))$printed)
  expect_says(printed, "has 0.5")
  expect_says(printed, "noise unknown")
})

# The study's lines, once its plot has been drawn.
study_lines <- function(rows) {
  report <- report_of(rows)
  expect_silent(save_plot(report$plots$study.png, tempfile()))
  unlist(report$blocks)
}

test_that("interfaces are ranked as in the study, though the product is incomplete", {
  cases <- product_of(
    work = "lookups", transport = c("socket", "local", "remote"), tls = c("off", "on")
  )
  seconds <- c(libpq = 2, "libpq-prepared" = 1, pgjdbc = 5, penstock = 1, "penstock-unprepared" = 3)
  rows <- suite_rows(
    "interfaces", 1 / seconds, cases[-4],
    noise = 0, speed = function(rows) {
      c(socket = 1, local = 1 / 2, remote = 1 / 11)[level_of(rows$factors, "transport")] *
        ifelse(level_of(rows$factors, "tls") == "on", 0.8, 1)
    }
  )
  rows$startup_ms <- ifelse(rows$contender == "pgjdbc", 300, 2)
  lines <- study_lines(rows)
  expect_says(lines, "| libpq | 0.250 (0.250 to 0.250) | 5 |")
  expect_says(lines, "| local | 0.100 (0.100 to 0.100) | 5 |")
  expect_says(lines, "| penstock | lookups | socket | 3.00 (3.00 to 3.00) | faster | 1 |")
  expect_says(lines, "| libpq-prepared | lookups | remote | 2.00 (2.00 to 2.00) | faster | 2 |")
  expect_says(lines, "| pgjdbc | lookups | 0.80 (")
  expect_says(lines, "| pgjdbc | 300 (300 to 300) |")
})

test_that("the effect of pipelining leaves out that of preparing", {
  rates <- c(
    libpq = 1, "libpq-prepared" = 2, "libpq-pipeline" = 6, penstock = 2, "penstock-pipeline" = 8
  )
  ratios <- pipeline_ratios(suite_from(suite_rows("interfaces", rates, noise = 0)))
  expect_equal(ratios$rival, c("libpq-prepared", "penstock"))
  expect_equal(ratios$ratio, c(3, 4))
})

test_that("a win by a pipeline or by COPY does not hide the plain way's loss", {
  rates <- c(
    penstock = 80, "penstock-pipeline" = 300, "penstock-pipelined" = 200, "penstock-copy" = 400,
    "pgjdbc-prepared" = 100, "pgjdbc-copy" = 200, "libpq-pipeline" = 500
  )
  printed <- report_of(suite_rows("data", rates, noise = 0))$printed
  expect_equal(sub(" [(].* rate", "", grep("^only", printed, value = TRUE)), c(
    "only pipelined: penstock-pipeline has 0.60 of libpq-pipeline, the best reference: behind.",
    "only: penstock has 0.80 of pgjdbc-prepared, the best peer: behind."
  ))
})

test_that("the transactions that the server refused are added up", {
  rows <- suite_rows("echo", c(penstock = 100), noise = 0)
  rows$failures <- 2
  expect_says(lines_of(rows), "| penstock | penstock | 100 (70 to 130) | 9 | 5 | 18 |")
})

test_that("arrays compare binary with text on each link", {
  rows <- suite_rows(
    "arrays", c("penstock-text" = 10, "penstock-binary" = 20),
    product_of(value = "ints", link = c("loopback", "3mbit")),
    noise = 0, speed = function(rows) {
      ifelse(rows$contender == "penstock-binary" & rows$case == "ints-3mbit", 0.2, 1)
    }
  )
  rows$wire_bytes_each <- ifelse(rows$contender == "penstock-text", 7, 44)
  lines <- study_lines(rows)
  expect_says(lines, "penstock-text | 2.00 (2.00 to 2.00) | faster | 1.00 | 44 | 7 |")
  expect_says(lines, "| ints-3mbit | penstock-binary | penstock-text | 0.40 (0.40 to 0.40) | slow")
})

test_that("fdw shows the overhead and what pipelining wins back", {
  rows <- suite_rows(
    "fdw", c(pgbench = 500, penstock = 1000, "penstock-pipelined" = 2000),
    product_of(target = c("local", "fdw_local"), work = "read-only", connections = 5),
    noise = 0, speed = function(rows) ifelse(startsWith(rows$case, "fdw"), 0.2, 1)
  )
  lines <- study_lines(rows)
  expect_says(lines, "| local-read-only-5 | penstock | 700 | 1,000 | 1,300 | 3.85 | 5.33 | 7.14 |")
  expect_match(lines, "^[|] fdw.* penstock [|] 0.20 .* 20 [|]$", all = FALSE)
  expect_says(lines, "| penstock-pipelined | penstock | 2.00 (2.00 to 2.00) | 25% |")
})

test_that("a contender with TLS is compared with itself, and with peers that have TLS", {
  rates <- c(penstock = 100, "penstock-tls" = 60, vertx = 90, "vertx-tls" = 80)
  lines <- study_lines(suite_rows("tls", rates, noise = 0))
  expect_says(lines, "| only | penstock-tls | penstock | 0.60 (0.60 to 0.60) | 60 | 100 |")
  expect_says(tail(lines, 1), "only with TLS: penstock-tls has 0.75 (0.75 to 0.75)")
})

test_that("scale gives the time for ten times the size, whatever the step", {
  rows <- suite_rows(
    "scale", c(penstock = 100), product_of(dimension = "rows", size = c(10, 100, 10000)),
    noise = 0, speed = function(rows) ifelse(rows$case == "rows-10000", 0.25, 1)
  )
  lines <- study_lines(rows)
  expect_says(lines, "| rows-100 | penstock | 10.00 (")
  expect_says(lines, "| rows-10000 | penstock | 20.00 (")
})

test_that("latencies beside a slow query are compared with the usual ones", {
  rows <- suite_rows("data", c("penstock-pool" = 1, "penstock-pool-slow" = 1))
  rows$median_us <- ifelse(rows$contender == "penstock-pool", 40, 50)
  rows$slowest_us <- rows$median_us * rows$turn
  expect_says(lines_of(rows), "| 1.25 (1.25 to 1.25) | 40 and 50 | 360 and 450 |")
})

test_that("the pool suite compares rates and latencies with each peer", {
  rows <- suite_rows("pool", c(penstock = 2, hikari = 1, vertx = 4))
  rows$median_us <- c(penstock = 10, hikari = 20, vertx = 40)[rows$contender]
  rows$p99_us <- c(penstock = 300, hikari = 100, vertx = 200)[rows$contender]
  lines <- lines_of(rows)
  expect_match(lines, "hikari \\| 2\\.0.* \\| 0\\.50+ \\| 3\\.00 \\|$", all = FALSE)
  expect_match(lines, "vertx \\| 0\\.[45].* \\| 0\\.250? \\| 1\\.50 \\|$", all = FALSE)
  expect_says(lines, "99th percentile \u00b5s")
})
