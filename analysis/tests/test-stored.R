# The folders in stored/ hold rows that commit 972c762 wrote. Never change them to mend a test.

test_that("a stored load test opens whole, and serves as a baseline", {
  report <- report_on("stored/load")
  study <- read_load("stored/load")
  rates <- read.csv("stored/load/throughput.csv")
  expect_equal(sort(study$throughput$value), sort(unlist(rates[-1], use.names = FALSE)))
  expect_equal(nrow(study$latency), 4 * nrow(read.csv("stored/load/latency.csv")))
  expect_true(study$of_echo_service)
  for (line in readLines("stored/load/environment.txt")) {
    expect_says(written(report, "report.md"), markdown_text(line))
  }

  today <- tempfile()
  dir.create(today)
  file.copy(dir("stored/load", full.names = TRUE), today)
  writeLines(csv_lines(cbind(rates, database = 9, r2dbc = 8)), file.path(today, "throughput.csv"))
  printed <- against_baseline(read_results(today), "stored/load")$printed
  expect_says(printed, "database: new.")
  expect_false(any(grepl("^Regression|vanished", printed)))
})

test_that("a stored suite opens whole", {
  rows <- read.csv("stored/suite/results.csv")
  suite <- read_results("stored/suite")$suite
  expect_equal(suite$turns$per_second, rows$per_second[!is.na(rows$per_second)])
  expect_true(all(is.na(suite$turns$p99_us)))
  expect_equal(suite$machine, rows$machine[1])
  expect_says(written(report_on("stored/suite"), "report.md"), "## Standings")
})
