header <- paste0(
  "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,",
  "failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect"
)

csv_samples <- function(start, elapsed, label = "echo", ok = "true", group = "G", threads = 2) {
  sprintf(
    '%.0f,%d,%s,200,OK,%s 1-%d,text,%s,"a, ""b""\nc",9,9,%d,%d,null,1,0,0',
    1.7e12 + start, elapsed, label, group, seq_along(start) %% threads + 1, ok, threads, threads
  )
}

# Four samples in half a second, of which the last fails.
start <- c(0, 0, 100, 200)
elapsed <- c(100, 200, 50, 300)
ok <- c("true", "true", "true", "false")
samples <- csv_samples(start, elapsed, ok = ok)
xml <- c(
  '<?xml version="1.0" encoding="UTF-8"?>', '<testResults version="1.2">',
  sprintf(
    '<httpSample rm="a > t=\'9\'" t="%d" lt="1" ts="%.0f" s="%s" lb="echo" tn="G 1-%d"%s',
    elapsed, 1.7e12 + start, ok, 1:2,
    c("/>", '>\n<httpSample t="1" ts="1" s="true" lb="inner" tn="G 1-9"/>\n</httpSample>')
  ),
  '<!-- <sample t="1"> -->', "</testResults>"
)

test_that("every form of .jtl gives the same run, without its failed samples", {
  dated <- sub("^1700000000([0-9]{3})", "2023/11/14 22:13:20.\\1", samples)
  forms <- list(
    csv = c(header, samples), headless = samples, unordered = rev(samples), dated = dated,
    tabs = chartr(",", "\t", c(header, samples)), xml = xml
  )
  for (form in names(forms)) {
    study <- read_lines(forms[[form]])
    expect_equal(
      study$throughput, data.frame(series = "echo", threads = 2, value = 6, run = 1),
      info = form
    )
    expect_equal(study$latency$value, c(100, 200, 200, 200), info = form)
    expect_says(findings(analyse(study)), "neither throughput nor latency: 1 of echo")
  }
})

test_that("files of several megabytes are read to the end", {
  padding <- strrep("\u00e5", 2e6)
  expect_equal(read_lines(append(xml, sprintf("<!-- %s -->", padding), 3))$throughput$value, 6)
  expect_equal(read_lines(samples[1], sub("null", padding, samples[-1]))$throughput$value, 6)
})

test_that("thread counts stand in for thread names", {
  study <- read_lines("timeStamp,elapsed,success,allThreads", "1700000000000,500,true,8")
  expect_equal(study$throughput, data.frame(series = "in", threads = 8, value = 2, run = 1))
})

test_that("labels, or else file names, name the series", {
  series <- function(label, file = "x.jtl") sample_series(label, file)
  expect_equal(series(c("GET /async/1", "/async/2", "login")), c("async", "async", "login"))
  expect_equal(series(c("/a/sync/1", "/b/sync/2")), c("/a/sync/1", "/b/sync/2"))
  expect_equal(series("HTTP Request", "old_20-run2.jtl"), "old")
  expect_equal(series("echo", "10-sync.jtl"), "sync")
  expect_equal(series("pooled", "sync.jtl"), "pooled")
  escaped <- gsub("echo", "&lt;&#229;&#x1F600;&amp;lt;", xml, fixed = TRUE)
  expect_equal(read_lines(escaped)$series, "<\u00e5\U0001F600&lt;")
})

test_that("runs appended to one file stay apart", {
  study <- read_lines(header, samples, header, csv_samples(60000 + start, elapsed, threads = 4))
  expect_equal(study$throughput$threads, c(2, 4))
  expect_equal(study$throughput$value, c(6, 8))
  expect_says(study$notes, "divide echo into 2 runs")
})

test_that("thread groups are runs when they take turns, and one run when they overlap", {
  after <- function(offset) read_lines(samples, csv_samples(offset + start, elapsed, group = "H"))
  expect_equal(after(500)$throughput$value, c(6, 8))
  expect_equal(after(0)$throughput[c("threads", "value")], data.frame(threads = 4, value = 14))
})

test_that("think time does not end a run", {
  expect_equal(read_lines(csv_samples(0:3 * 3000, 1000, threads = 1))$throughput$value, 0.4)
})

test_that("a redirect is not a request of its own", {
  study <- read_lines(csv_samples(c(0, 0, 40), 100, c("a", "a-0", "a-1"), threads = 1))
  expect_equal(study$throughput$value, 10)
  expect_says(study$notes, "left out 2 sub-samples")
})

test_that("a numbered step that follows its namesake at once is no sub-sample", {
  study <- read_lines(csv_samples(c(0, 100), 100, c("login", "login-2"), threads = 1))
  expect_equal(study$series, c("login", "login-2"))
})

test_that("a long ramp-up is pointed out", {
  rows <- sprintf("170000000000%d,5,true,%d", 1:3, c(1, 2, 9))
  study <- read_lines("timeStamp,elapsed,success,allThreads", rows)
  expect_says(study$notes, "fewer than its 9 threads were active")
  in_turn <- gsub(",4,4,", ",1,1,", csv_samples(0:3 * 100, 100, threads = 4))
  expect_says(read_lines(in_turn)$notes, "fewer than its 4 threads were active")
})

test_that("bad .jtl files are refused with the file, the row and the cause", {
  expect_refusal(header, ", row 1: this JMeter file has no samples")
  expect_refusal(c(header, samples, "1700000000300,12,ec"), ", row 6: 3 cells where 17")
  expect_refusal(c(header, csv_samples(0, 5, ok = "false")), ", row 2: every sample of this run")
  expect_refusal(c(header, csv_samples(0, 5, ok = "ja")), ', row 2: success is "ja"')
  expect_refusal(c(header, csv_samples(0, -5)), ', row 2: elapsed is "-5"')
  expect_refusal(c(header, csv_samples(0, 0)), ', row 2: this run of "echo" took under')
  expect_refusal(c(header, sub("^[0-9]+", "1.7E+12", samples)), ', row 2: timestamp is "1.7E+12"')
  expect_refusal(c("timeStamp,elapsed", "1,2"), ", row 2: success is missing")
  expect_refusal(c("timeStamp,elapsed,success", "1,2,true"), ", row 2: no thread name")
  expect_refusal(c("timeStamp,elapsed,success,SampleCount", "1,2,true,9"), ", row 2: the row sums")
  expect_refusal(xml[1:3], ", row 3: the XML ends before")
  expect_refusal(xml[c(1, 2, 8)], ", row 1: this JMeter file has no samples")
  expect_refusal(sub("</httpSample>", "", xml), ", row 4: the sample's XML tags do not pair up")
  expect_refusal(sub('t="50"', 't="x"', xml), ', row 7: elapsed is "x"')
})
