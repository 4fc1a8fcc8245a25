counts <- c(5, 10, 20, 40)
rates <- table_around(counts, async = 300 + 30 * counts, sync = 200 + 20 * counts)

test_that("the command works from anywhere, with odd paths, in the C locale", {
  directory <- tempfile("m\u00e5l 100%d ")
  input_file(sub("sync$", "bl\u00e5", rates), "my rates.csv", directory)
  input_file(c("threads,series,run,p50_ms", "5,async,1,2", "5,async,2,4"), "ms.csv", directory)
  input_file("pooled: 10 <connections>", "environment.txt", directory)
  out <- file.path(directory, "out put")

  result <- run_report("my rates.csv", "--out", out, "ms.csv", directory = directory)

  expect_equal(result[c("status", "errors")], list(status = 0, errors = character()))
  expect_equal(result$output[3:4], c("slope of async on bl\u00e5: 1.500", "ratio of means: 1.500"))
  expect_setequal(
    dir(out), c("report.md", "report.html", "throughput.png", "latency.png", "time.png", "fit.csv")
  )
  report <- readLines(file.path(out, "report.md"), encoding = "UTF-8")
  expect_match(report[3], "^async has 1.50 times the throughput of bl\u00e5 at 40 threads")
  expect_says(report, "| bl\u00e5 | 40 | 1.50 | 1.43 to 1.57 | faster |")
  expect_says(report, "| async | 5 | 3 |")
  expect_says(report, "- pooled: 10 &lt;connections&gt;")
  fits <- read.csv(file.path(out, "fit.csv"))
  expect_equal(fits$model, rep(c("linear", "usl"), 2))
  expect_equal(fits$slope, c(30, NA, 20, NA))
})

test_that("bad input gets one line and writes nothing", {
  file <- input_file(c("threads,a", '1,"two\nlines"', "2,3"))
  out <- tempfile()
  result <- run_report(file, "--out", out)
  expect_equal(result$status, 1)
  expect_length(result$errors, 1)
  expect_says(result$errors, paste0("report: ", file, ', row 2: "two lines" in column "a"'))
  expect_false(file.exists(out))
  expect_error(report_on(input_file(rates), file), "cannot write to this directory")
})

test_that("the command explains its usage", {
  expect_says(run_report("--help")$output, "Usage: analysis/report FILE... [--out DIR]")
  expect_equal(run_report()$status, 2)
  expect_says(run_report("a.csv", "--out")$errors, "--out needs a value")
  expect_says(run_report("a.csv", "--fast")$errors, "unknown option --fast")
  expect_says(run_report("a.csv", "--compare", "all")$errors, "takes labels or files")
  expect_says(run_report("a.csv", "--percentile=99")$errors, "--percentile needs --baseline")
})

test_that("the thinnest inputs make a report without a warning", {
  tables <- list(
    c("threads,a", "1,5"),
    c("threads,none", "1,5", "2,5"),
    c("threads,async,sync", "1,5,", "2,6,"),
    c("threads,a,b", "1,5,", "2,,6"),
    c("threads,a,b", paste0(1:4, ",5,5")),
    c("threads,rate,p50_ms", "1,5,0"),
    c(paste(c("threads", letters[1:10]), collapse = ","), paste(1:11, collapse = ","))
  )
  for (table in tables) {
    out <- tempfile()
    expect_silent(printed <- report_on(input_file(table), out)$printed)
    written <- readLines(file.path(out, "report.md"))
    expect_false(any(grepl("\\b(NA|NaN|Inf)\\b", c(printed, written))))
    expect_gt(file.size(file.path(out, "throughput.png")), 5000)
  }
})

test_that("an earlier latency plot does not outlive its report", {
  stale <- input_file("old", "latency.png")
  input_file("old", "report.md", dirname(stale))
  report_on(input_file(rates), dirname(stale))
  expect_false(file.exists(stale))
})

test_that("the plot shows every run and the fitted curves, on axes from zero", {
  study <- study_of(rates)
  plot <- throughput_plot(study)
  expect_equal(sort(layer_data(plot, 1)$y), sort(study$throughput$value))
  curve <- layer_data(plot, 3)
  curve <- curve[curve$colour == series_colours(study$series)[1], ]
  expect_equal(curve$y, predict_fit(study$fits[2, ], curve$x))
  panel <- ggplot_build(plot)$layout$panel_params[[1]]
  expect_equal(c(panel$x.range[1], panel$y.range[1]), c(0, 0))
})

test_that("the plot states an added delay", {
  subtitle <- function(delay) plot_subtitle(list(environment = delay), NULL)
  expect_equal(subtitle("delay: 0.5 ms added"), "Each point is a run. Added round trip: 0.5 ms.")
  expect_equal(subtitle("delay: 0 ms each time"), "Each point is a run.")
})

test_that("labels of series that end together do not collide", {
  runs <- read_lines("threads,a,b,c", "1,100,100,99")$throughput
  expect_equal(diff(end_labels(runs, NULL)$value), c(5, 5))
})

test_that("series names stay text", {
  expect_equal(
    markdown_text(c("a|b *c* `d`", "<b>&amp;", "[x](http://y)", "# h", "1. x", "- x", "-1.5")),
    c(
      "a\\|b \\*c\\* \\`d\\`", "&lt;b&gt;&amp;amp;", "\\[x\\](http\\://y)", "\\# h", "1\\. x",
      "\\- x", "-1.5"
    )
  )
  study <- study_of('threads,"=SUM(1,""2"")",<i>%s|', "1,10,20", "2,20,30")
  expect_false(any(grepl("<i>|%s[|]", unlist(scaling_report(study, NULL)$blocks))))
  expect_equal(
    unique(read.csv(text = csv_lines(study$fits))$series), c("'=SUM(1,\"2\")", "<i>%s|")
  )
})

test_that("the page needs no other file, opens with the finding, and keeps labels as text", {
  labels <- c("<script>alert(1)</script>", "![x](time.png)", "a|b &amp; *c*", "<img src=x>")
  report <- report_on(jtl_file(0:39 * 100, 50, labels))
  page <- xml2::read_html(file.path(report$out, "report.html"))
  find <- function(path) xml2::xml_find_all(page, path)

  expect_equal(xml2::xml_text(find("//h1/following-sibling::*[1]")), report$printed[1])
  expect_equal(xml2::xml_text(find("//table[1]/tbody/tr/td[1]")), c(labels, "Total"))
  expect_length(find("//script | //link | //a | //em"), 0)
  images <- xml2::xml_attr(find("//img"), "src")
  expect_length(images, 1)
  expect_equal(
    base64enc::base64decode(sub("data:image/png;base64,", "", images, fixed = TRUE)),
    read_bytes(file.path(report$out, "time.png"))
  )
})

test_that("a fit that explains little is not drawn", {
  study <- study_of(table_around(counts, good = 30 * counts, erratic = c(900, 100, 950, 300)))
  curves <- fitted_curves(study$fits, study$throughput)
  expect_equal(unique(curves$series), "good")
  expect_says(plot_subtitle(study, curves), "No curve for erratic")
  expect_match(plot_title(study), "95%\\sinterval")
})

test_that("no two source files define the same name, since they share one environment", {
  files <- list.files(file.path("..", "R"), full.names = TRUE)
  defined <- unlist(lapply(files, function(file) {
    vapply(parse(file), function(definition) as.character(definition[[2]])[1], "")
  }))
  expect_gt(length(defined), 100)
  expect_equal(defined[duplicated(defined)], character())
})
