plain <- c("threads,async,sync", "5,1043.5,698.25", "10,12000,987")
expected <- data.frame(
  series = rep(c("async", "sync"), each = 2), threads = c(5, 10),
  value = c(1043.5, 12000, 698.25, 987), run = 1
)

test_that("a table reads the same however a spreadsheet saved it", {
  encoded <- function(lines, encoding, mark = NULL, end = "\r\n") {
    c(as.raw(mark), iconv(paste(lines, collapse = end), "UTF-8", encoding, toRaw = TRUE)[[1]])
  }
  forms <- list(
    plain = plain,
    semicolons = chartr(",", ";", plain),
    tabs = chartr(",", "\t", plain),
    decimal_commas = chartr(",.", ";,", plain),
    quoted_decimal_commas = c(plain[1], '5,"1043,5","698,25"', plain[3]),
    thousands_commas = c(plain[1], '5,"1,043.5",698.25', '10,"12,000",987'),
    thousands_points = c("threads;async;sync", "5;1.043,5;698,25", "10;12.000;987"),
    thousands_spaces = c("threads;async;sync", "5;1\u00a0043,5;698,25", "10;12 000;987"),
    exponents = c(plain[1], "5.0,1.0435E+03,698.25", "1e1,1.2e4,987"),
    case_and_spaces = c(' Threads , "ASYNC" ,Sync', gsub(",", ", ", plain[-1])),
    blank_rows = c("", plain[1:2], ",,", "  ", plain[3], ""),
    title = c('A 5" disk, threads, and more', "Threads,50", "Runs,2", "", plain),
    excel_hint = c("sep=;", chartr(",", ";", plain)),
    reordered = c("sync,threads,async", "698.25,5,1043.5", "987,10,12000"),
    margins = paste0(",", plain, ","),
    row_numbers = paste0(c('""', 1, 2), ",", plain),
    run_numbers = paste0(plain, ",", c("Run", 1, 1)),
    remarks = paste0(plain, c(",remark", ',"two\nlines, ""quoted"""', "")),
    joined = plain[c(1, 2, 1, 3)],
    byte_order_mark = encoded(plain, "UTF-8", c(0xef, 0xbb, 0xbf)),
    old_mac = encoded(plain, "UTF-8", end = "\r")
  )
  for (form in names(forms)) {
    expect_equal(read_load(input_file(forms[[form]]))$throughput, expected, info = form)
  }
})

test_that("another encoding is refused until it is named", {
  lines <- "threads,\u041a\u043e\u0440\u0437\u0438\u043d\u0430\r\n1,100\r\n"
  for (encoding in c("CP1251", "UTF-16")) {
    file <- input_file(iconv(lines, "UTF-8", encoding, toRaw = TRUE)[[1]])
    expect_error(read_load(file), "not UTF-8 text; name its encoding, as in --encoding")
    expect_equal(read_load(file, encoding)$series, "\u041a\u043e\u0440\u0437\u0438\u043d\u0430")
  }
  expect_error(read_load(file, "ASCII"), "this is not ASCII text")
  expect_error(read_load(file, "Klingon"), '--encoding "Klingon" is unknown')
})

test_that("a series column names each row's series", {
  study <- read_lines(
    "driver,threads,rate,p99_ms",
    "sync,5,698.25,7", "async,5,1043.5,0", "sync,10,987,9", "async,10,12000,3"
  )
  expect_equal(study$throughput, expected)
  expect_equal(study$latency$value, c(0, 3, 7, 9))
})

test_that("three decimals are read when the file leaves no doubt", {
  expect_equal(read_lines("threads,a", "1,1.234")$throughput$value, 1.234)
  expect_equal(read_lines("threads;a", "1;1,234", "2;0,5")$throughput$value, c(1.234, 0.5))
})

test_that("gaps and text columns are left out with a note", {
  study <- read_lines("threads,a,b,host", "1,10,,x", "1,11,21,y", "1,n/a,22,z")
  expect_equal(study$throughput$run, c(1, 2, 2, 3))
  expect_says(study$notes, 'column "host" has no numbers')
  expect_says(study$notes, 'column "a" has no value in 1 row, first in row 4')
})

test_that("bad tables are refused with the file, the row and the cause", {
  expect_refusal(c("a,b", "1,2"), ', row 1: found no "threads" column')
  expect_refusal(c("title", plain[1]), ", row 2: there are no rows below")
  expect_refusal(c("threads", "5"), ", row 1: no column of numbers")
  expect_refusal(c(plain[1], "5,,"), ", row 2: no row has a value")
  expect_refusal(c("threads,a,A", "1,2,3"), ', row 1: two columns stand for "a"')
  expect_refusal(c(plain, "", "20,#DIV/0!,1"), ', row 5: "#DIV/0!" in column "async" is not a')
  expect_refusal(c(plain, "Total,1,1"), ', row 4: "Total" in column "threads"')
  for (cell in c("Inf", "NaN", "1e999", "0x10", "1.2.3")) {
    expect_refusal(c(plain, paste0("20,1,", cell)), paste(", row 4:", quoted(cell)))
  }
  expect_refusal(c(plain, '20,1,"12', "30,1,1"), ", row 4: quotes do not pair up")
  expect_refusal(c(plain, "20,-3,1"), ', row 4: -3 in column "async" cannot be a throughput')
  expect_refusal(c(plain, "20,1,0"), ', row 4: 0 in column "sync" cannot be a throughput')
  for (cell in c("0", "2.5")) {
    expect_refusal(c(plain, paste0(cell, ",1,1")), ", row 4: threads must be a whole number")
  }
  expect_refusal(c(plain, "-,1,1"), ", row 4: the thread count is missing")
  expect_refusal(c(plain, "20,10"), ', row 4: the row ends before column "sync"')
  expect_refusal(c("threads,series,rate", "1,,2"), ", row 2: the series has no name")
})

test_that("ambiguous tables are refused", {
  expect_refusal(c("threads;a", "1;900", "2;1.234"), ', row 3: "1.234" could mean 1.234 or 1234')
  expect_refusal(c("threads,a", '1,"1,234"'), ', row 2: "1,234" could mean 1234 or 1.234')
  expect_refusal(c("threads;a", "1;1.5", "2;2,5"), ', row 3: "2,5" has another decimal mark')
  expect_refusal(c(plain, "20,1043,5,698,25"), ", row 4: a value has no heading")
  expect_refusal(c("threads,series,rate,errors", "1,a,2,3"), ', row 1: "rate" and "errors" could')
  expect_refusal(
    c("threads,pool,rate", "1,a,5", "1,b,6", "2,a,7", "2,b,8"),
    ', row 1: column "pool" may tell series apart'
  )
})

test_that("files that hold no table are refused", {
  expect_refusal(raw(), ": the file is empty")
  expect_refusal(as.raw(c(0x50, 0x4b, 3, 4, 0, 0)), ": this is not UTF-8 text")
  expect_refusal(c("threads,series,p50_ms", "1,a,2"), ": there are only latencies")
  expect_error(read_load("absent.csv"), "absent.csv: there is no such file")
  expect_error(read_load(dirname(input_file(plain))), "this directory has no")
  expect_error(read_load(rep(input_file(plain), 2)), "named twice")
})

test_that("several files are pooled, whatever the case of their names", {
  files <- c(input_file(c("threads,Old", "1,10")), input_file(c("THREADS;new;OLD", "1;30;20")))
  runs <- read_load(files)$throughput
  expect_equal(runs$series, c("Old", "Old", "new"))
  expect_equal(runs$value, c(10, 20, 30))
})

test_that("the subject comes first and the ceiling last", {
  expect_equal(series_order(c("None", "pooled", "sync", "async")), routes[1:4])
  expect_equal(series_order(c("jdbc", "Penstock")), c("Penstock", "jdbc"))
  expect_equal(series_order(c("None", "b", "a")), c("None", "b", "a"))
})

test_that("a damaged table is either read or refused with its name", {
  set.seed(1)
  bytes <- charToRaw(paste(plain, collapse = "\n"))
  noise <- c(charToRaw(',;."\n\t -e0<'), as.raw(c(0, 0x81, 0xff)))
  for (i in 1:60) {
    file <- input_file(replace(bytes, sample(length(bytes), 2), sample(noise, 2)))
    outcome <- tryCatch(findings(analyse(read_load(file)))[1], error = conditionMessage)
    expect_match(outcome, " threads?\\b.*[.]$|in[.]csv(, row [0-9]+)?: ")
  }
})

test_that("a stray quote far down a table is refused", {
  rows <- replace(paste0(1:300, ",5,n"), 150, '3,5,"x"y')
  expect_error(read_lines("threads,a,note", rows), "quotes do not pair up")
})
