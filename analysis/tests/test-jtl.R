# Four samples in half a second, of which the last fails.
start <- c(0, 0, 100, 200)
elapsed <- c(100, 200, 50, 300)
ok <- c(TRUE, TRUE, TRUE, FALSE)
samples <- csv_samples(start, elapsed, ok = ok)
xml <- c(
  '<?xml version="1.0" encoding="UTF-8"?>', '<testResults version="1.2">',
  sprintf(
    '<httpSample rm="a > t=\'9\'" t="%d" lt="1" ts="%.0f" s="%s" lb="echo" tn="G 1-%d"%s',
    elapsed, 1.7e12 + start, tolower(ok), 1:2,
    c("/>", '>\n  <httpSample t="1" ts="1" s="true" lb="inner" tn="G 1-9"/>\n</httpSample>')
  ),
  '<!-- <sample t="1"> -->', "</testResults>"
)
expected <- c(threads = 2, samples = 4, errors = 1, mean_ms = 162.5, p50_ms = 150, throughput = 8)

total_of <- function(study) unlist(tail(label_statistics(study), 1)[names(expected)])

stamped <- function(format) sub("^1700000000([0-9]{3})", format, samples)

without_last_bytes <- function(lines, count) head(charToRaw(paste(lines, collapse = "\n")), -count)

test_that("every form of .jtl gives the same figures", {
  forms <- list(
    csv = c(jtl_header, samples), headless = samples, unordered = rev(samples), xml = xml,
    tabs = chartr(",", "\t", c(jtl_header, samples)), bars = chartr(",", "|", samples),
    titled = c("Results of Monday", "", toupper(jtl_header), sub("true", "TRUE", samples), ""),
    marked = c(paste0("\ufeff", jtl_header), samples), windows = paste0(samples, "\r"),
    slashes = stamped("2023/11/14 22:13:20.\\1"), dashes = stamped("2023-11-14 22:13:20.\\1"),
    zoned = stamped("2023-11-14T22:13:20.\\1+0100"), utc = stamped("2023-11-14T22:13:20.\\1Z"),
    colon = stamped("2023-11-14T22:13:20.\\1+01:00"), dutch = stamped("14-11-2023 22:13:20.\\1"),
    binary = sub("</httpSample>", "<responseData>&#x1f;&#x0;</responseData></httpSample>", xml),
    american = stamped("11/14/23 22:13:20.\\1"), comma = stamped('"14.11.2023 22:13:20,\\1"')
  )
  for (form in names(forms)) {
    expect_equal(total_of(read_lines(forms[[form]])), expected, info = form)
  }
})

test_that("a change of zone within a file does not change its length", {
  rows <- paste0("2023-10-29T02:", c("59:59.000+0200", "00:00.000+0100"), ",1000,true")
  expect_equal(total_of(read_lines("timeStamp,elapsed,success", rows))[["throughput"]], 1)
})

test_that("an assertion's message of several lines is one cell, wherever it is", {
  message <- '"expected /""a;b""/\n\n****** received: x|y\n"'
  rows <- sprintf("%.0f,5,true,,home", 1.7e12 + 1:300)
  for (row in c(1, 50, 150, 197, 198, 250)) {
    failed <- replace(rows, row, sub("true,", paste0("false,", message), rows[row]))
    study <- read_lines("timeStamp,elapsed,success,failureMessage,label", failed)
    expect_equal(which(!study$samples$ok), row)
    expect_equal(nrow(study$samples), 300)
  }
})

test_that("a quote that is left open hides no later samples", {
  rows <- c("timeStamp,elapsed,label,success", sprintf('%.0f,5,"a,\nb",true', 1.7e12 + 1:300))
  check <- function(lines, piece_bytes) {
    input <- recognise(input_file(lines), "")
    check_jtl_quotes(input, file.size(input$path), piece_bytes)
  }
  for (bytes in c(97, 1000)) expect_no_error(check(c(rows, '1700000000301,5,"a,\nb'), bytes))
  expect_error(read_lines(rows, '1700000000301,5,"x"y,true'), "quotes do not pair up")
  for (cell in c('"x', '"x"y')) {
    for (row in c(50, 250)) {
      damaged <- replace(rows, row, sub('"a,\nb"', cell, rows[row]))
      expect_error(read_lines(damaged), 'at ""x.*quotes do not pair up')
      expect_error(check(damaged, 1000), "quotes do not pair up")
    }
  }
})

test_that("a folder and a .gz are read", {
  folder <- dirname(input_file(c("user,password", "a,b"), "users.csv"))
  packed <- gzfile(file.path(folder, "one.jtl.gz"), "w")
  writeLines(c(jtl_header, samples), packed)
  close(packed)
  expect_equal(total_of(read_load(folder)), expected)
  input_file(xml, "two.xml", folder)
  expect_equal(total_of(read_load(folder)), expected * c(1, 2, 2, 1, 1, 1))
})

test_that("a file that is still being written is read up to its last whole sample", {
  last <- csv_samples(9000, 7)
  # Cut in the last columns, within the quoted message, and in the timestamp.
  for (missing in c(12, 22, nchar(last) - 5)) {
    study <- read_load(input_file(without_last_bytes(c(jtl_header, samples, last), missing)))
    expect_equal(total_of(study), expected, info = missing)
    expect_says(study$notes, "the last row, 6, is half written")
  }
  for (ending in c("", '<httpSample t="7" ts="17', '<httpSample t="7">\n  <httpSample t="1"/>')) {
    study <- read_lines(xml[1:6], ending)
    expect_equal(total_of(study), expected, info = ending)
    expect_says(study$notes, "the XML is unfinished")
  }
})

test_that("XML gives the same samples wherever its pieces end", {
  fields <- function(lines, ...) read_jtl_xml(open_input(input_file(lines)), ...)
  commented <- append(xml, c("<!--", '<sample t="1"/>', "-->"), 4)
  forms <- list(
    xml, commented, gsub("\n  ", "\n", xml), paste(gsub("\n", "", xml), collapse = ""),
    c(xml[1:6], '<httpSample t="7" ts="17')
  )
  for (lines in forms) {
    expect_equal(fields(lines)$fields$elapsed, as.character(elapsed))
    for (bytes in seq(20, 400, 60)) expect_equal(fields(lines, bytes), fields(lines))
  }
  expect_error(fields(sub("</httpSample>", "", xml), 150), "the XML is damaged")

  latin2 <- paste0(gsub("echo", "\u0142", sub("UTF-8", "ISO-8859-2", xml)), "\n", collapse = "")
  declared <- iconv(latin2, "UTF-8", "ISO-8859-2", toRaw = TRUE)[[1]]
  expect_equal(fields(declared, 200)$fields$label, rep("\u0142", 4))
})

test_that("a thread is one thread, whatever space is in its name", {
  spaced <- replace(xml, 3, sub("G 1", "G\u00a01", xml[3]))
  expect_equal(total_of(read_lines(spaced)), expected)
})

test_that("many labels get the figures that each would get alone", {
  set.seed(1)
  labels <- sample(rep(paste("page", 1:40), 1:40))
  times <- sample(500, length(labels), replace = TRUE)
  rows <- label_statistics(read_load(jtl_file(seq_along(labels), times, labels)))
  rows <- rows[!rows$is_total, ]
  alone <- rbindlist(lapply(rows$label, function(label) {
    figures_of(times[labels == label], rep(TRUE, sum(labels == label)))
  }))
  expect_equal(as.list(rows[names(alone)]), as.list(alone))
})

test_that("labels stay as they are", {
  labels <- c("GET /async/1", "HTTP Request", "Home", "home", '"say ""hi"", twice"', "NA", "007")
  study <- read_load(jtl_file(1:7, 5, labels, name = "sync-10.jtl"))
  expect_equal(label_statistics(study)$label, c(replace(labels, 5, 'say "hi", twice'), "Total"))
  escaped <- gsub("echo", "&lt;&#229;&#x1F600;&amp;lt;", xml, fixed = TRUE)
  expect_equal(levels(read_lines(escaped)$samples$label), "<\u00e5\U0001F600&lt;")
})

test_that("XML declares its encoding, and CSV needs it named", {
  label <- "P\u0142atno\u015b\u0107"
  in_latin2 <- function(lines) {
    text <- paste0(gsub("echo", label, lines), "\n", collapse = "")
    input_file(iconv(text, "UTF-8", "ISO-8859-2", toRaw = TRUE)[[1]])
  }
  declared <- in_latin2(sub("UTF-8", "ISO-8859-2", xml))
  expect_equal(levels(read_load(declared)$samples$label), label)
  for (file in c(declared, in_latin2(xml), in_latin2(samples))) {
    expect_equal(levels(read_load(file, "ISO-8859-2")$samples$label), label)
  }
  expect_error(read_load(in_latin2(xml)), "not UTF-8 text.*--encoding")
  expect_error(read_load(in_latin2(samples)), "row 1: this is not UTF-8 text.*--encoding")
})

test_that("a file above the limits is refused before it is read", {
  sized <- function(lines, bytes) {
    file <- input_file(lines)
    connection <- file(file, "r+b")
    on.exit(close(connection))
    seek(connection, bytes, rw = "write")
    writeBin(as.raw(10), connection)
    file
  }
  rows <- c("timeStamp,elapsed,success", rep("1700000000000,5,true", 300))
  expect_error(read_load(sized(rows, 5e8)), "24,000,000 samples are above the limit of 20,000,000")
  expect_error(read_load(sized(rows, 4.1e9)), "above the limit of 4,000 MB")
  expect_error(read_load(sized(rep(xml, 30), 6e8)), "limit of 500 MB; let JMeter save CSV")
})

test_that("bad .jtl files are refused with the file, the row and the cause", {
  refused <- function(rows, message) expect_refusal(c(jtl_header, rows), message)
  refused(NULL, ", row 1: this JMeter file has no samples")
  refused(c(samples[1], "1700000000300,12,ec", samples), ", row 3: success is missing")
  refused(sub("true", "ja", samples), ', row 2: success is "ja"')
  refused(csv_samples(0, -5), ', row 2: elapsed is "-5"')
  refused(sub(",100,", ",1.234,", samples), ', row 2: elapsed is "1.234", not whole')
  refused(sub(",100,", ',"1,234",', samples), ', row 2: "1,234" could mean 1234 or 1.234')
  refused(sub("^[0-9]+", "1.7E+12", samples), ', row 2: timestamp is "1.7E+12"')
  refused(sub("^1700", "1", samples), ', row 2: timestamp is "1000000000"')
  refused(sub("^[0-9]+", "1760000000", samples), ', row 2: timestamp is "1760000000"')
  refused(sub("^[0-9]+", "20260131120000", samples), ', row 2: timestamp is "20260131120000"')
  expect_refusal(c("timeStamp,elapsed", "1,2"), ", row 2: success is missing")
  expect_refusal(c("timeStamp,elapsed,success,SampleCount", "1,2,true,9"), ", row 2: the row sums")
  expect_refusal(
    c("timeStamp,elapsed,success", "01/02/24 23:59:59,2,true", "01/03/24 00:00:01,2,true"),
    ': "01/02/24 23:59:59" could start with the day or the month'
  )
  expect_refusal(xml[c(1, 2, 8)], ", row 1: this JMeter file has no samples")
  expect_refusal(sub("</httpSample>", "", xml), ": the XML is damaged")
  expect_refusal(sub('t="50"', 't="x"', xml), ', row 3: elapsed is "x"')
  table <- input_file(c("threads,a", "1,2"))
  expect_error(read_load(c(input_file(xml), table)), "a table cannot be pooled with JMeter's")
})
