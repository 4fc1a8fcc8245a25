# JMeter's result files, as a data frame with a row per sample.

# Each field's CSV heading, named by its XML attribute.
jtl_fields <- c(
  ts = "timestamp", t = "elapsed", lb = "label", tn = "threadname", s = "success",
  ng = "grpthreads", na = "allthreads", sc = "samplecount"
)

# What JMeter writes by default. A file of another width can be trusted only as far as success.
jtl_default_columns <- c(
  "timestamp", "elapsed", "label", "responsecode", "responsemessage", "threadname", "datatype",
  "success", "failuremessage", "bytes", "sentbytes", "grpthreads", "allthreads", "url", "latency",
  "idletime", "connect"
)

# NULL if the text is not JMeter's.
read_jtl <- function(text, file) {
  is_xml <- grepl("^\\s*(<[?!].*)?<testResults", substr(text, 1, 1000))
  fields <- if (is_xml) jtl_xml_fields(text, file) else jtl_csv_fields(text, file)
  if (!is.null(fields)) parse_samples(fields, file)
}

jtl_csv_fields <- function(text, file) {
  layouts <- lapply(previews(text), jtl_layout)
  chosen <- Position(Negate(is.null), layouts)
  if (is.na(chosen)) {
    return(NULL)
  }
  layout <- layouts[[chosen]]
  cells <- split_cells(text, separators[chosen])
  rows <- rows_below(cells, layout$header)
  widths <- rowSums(!is.na(cells))[rows]
  reject_rows(
    widths != layout$width, file, rows,
    "%s where %d are expected; remove the row if the run was cut short",
    count_of(widths, "cell"), layout$width
  )
  fields <- lapply(match(jtl_fields, layout$headings), function(column) cells[rows, column])
  data.frame(setNames(fields, jtl_fields), row = rows)
}

jtl_layout <- function(cells) {
  lower <- tolower(cells)
  header <- which(rowSums(lower == "timestamp" | lower == "elapsed", na.rm = TRUE) == 2)[1]
  first <- lower[if (is.na(header)) filled_rows(cells)[1] else header, ]
  width <- sum(!is.na(first))
  if (!is.na(header) && !any(grepl(threads_heading, first))) {
    list(header = header, headings = first, width = width)
  } else if (first[8] %in% c("true", "false") && !is.na(parse_time(first[1]))) {
    known <- if (width == length(jtl_default_columns)) width else 8
    list(header = 0, headings = head(jtl_default_columns, known), width = width)
  }
}

# Only the attributes of top-level samples matter: redirects and the like nest inside them.
jtl_xml_fields <- function(text, file) {
  line_ends <- find_all(text, "\n")$at
  if (!grepl("</testResults>\\s*$", text, perl = TRUE)) {
    bad_input(file, length(line_ends), "the XML ends before </testResults>; was the run cut short?")
  }
  tags <- find_all(text, paste0(
    "(?s)(?:<!--.*?-->|<!\\[CDATA\\[.*?]]>)(*SKIP)(*FAIL)",
    "|</?(?:httpSample|sample)\\b(?:[^>\"']++|\"[^\"]*+\"|'[^']*+')*+>"
  ))
  rows <- findInterval(tags$at, line_ends) + 1
  closes <- startsWith(tags$text, "</")
  opens <- !closes & !endsWith(tags$text, "/>")
  depth <- cumsum(opens - closes)
  top <- !closes & depth - opens == 0
  if (any(depth < 0) || sum(opens) != sum(closes)) {
    bad_input(file, c(rows[depth < 0], max(rows[top]))[1], "the sample's XML tags do not pair up")
  }
  fields <- lapply(names(jtl_fields), xml_attribute, tags = tags$text[top])
  data.frame(setNames(fields, jtl_fields), row = rows[top])
}

xml_attribute <- function(name, tags) {
  earlier <- "(?:\\s+[\\w:]+\\s*=\\s*(?:\"[^\"]*+\"|'[^']*+'))*?"
  pattern <- sprintf("(?s)^<\\w+%s\\s+%s\\s*=\\s*([\"'])(.*?)\\1.*", earlier, name)
  values <- sub(pattern, "\\2", tags, perl = TRUE)
  values[values == tags] <- NA
  distinct <- unique(values[grepl("&", values, fixed = TRUE)])
  escaped <- values %in% distinct
  replace(values, escaped, xml_unescape(distinct)[match(values[escaped], distinct)])
}

xml_unescape <- function(text) {
  named <- c(lt = "<", gt = ">", amp = "&", quot = '"', apos = "'")
  at <- gregexpr("&(lt|gt|amp|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});", text)
  regmatches(text, at) <- lapply(regmatches(text, at), function(entities) {
    body <- gsub("[&#;]", "", entities)
    codes <- ifelse(startsWith(body, "x"), strtoi(sub("x", "", body), 16), strtoi(body, 10))
    numbered <- intToUtf8(codes, multiple = TRUE)
    ifelse(body %in% names(named), named[body], ifelse(is.na(numbered), "?", numbered))
  })
  text
}

# Milliseconds since 1970, from that number or from yyyy/MM/dd HH:mm:ss.SSS.
parse_time <- function(stamps) {
  time <- whole_number(stamps)
  dated <- grepl("^\\d{4}[/-]\\d\\d[/-]\\d\\d[ T][0-9:]{8}[.]\\d{3}$", stamps, perl = TRUE)
  parsed <- strptime(chartr("/T", "- ", stamps[dated]), "%Y-%m-%d %H:%M:%OS", tz = "UTC")
  replace(time, dated, round(as.numeric(parsed) * 1000))
}

whole_number <- function(cells) {
  as.numeric(replace(cells, !grepl("^[0-9]{1,15}([.]0+)?$", cells, perl = TRUE), NA))
}

parse_samples <- function(fields, file) {
  if (nrow(fields) == 0) bad_input(file, 1, "this JMeter file has no samples")
  check <- function(bad, field, expected) {
    cells <- fields[[field]]
    reject_rows(is.na(cells), file, fields$row, "%s is missing; let JMeter save it", field)
    reject_rows(bad, file, fields$row, "%s is %s, not %s", field, quoted(cells), expected)
  }
  start <- parse_time(fields$timestamp)
  elapsed <- whole_number(fields$elapsed)
  success <- tolower(fields$success)
  check(is.na(start), "timestamp", "milliseconds since 1970 or yyyy/MM/dd HH:mm:ss.SSS")
  check(is.na(elapsed), "elapsed", "whole milliseconds")
  check(!success %in% c("true", "false"), "success", "true or false")
  reject_rows(
    whole_number(fields$samplecount) > 1, file, fields$row,
    "the row sums up several samples; let JMeter save each one"
  )
  counts <- lapply(fields[c("grpthreads", "allthreads")], whole_number)
  active <- do.call(pmin, c(counts, na.rm = TRUE))
  reject_rows(
    !is_filled(fields$threadname) & (is.na(active) | active < 1), file, fields$row,
    "no thread name or thread count; let JMeter save either"
  )
  text <- function(values) replace(values, is.na(values), "")
  data.frame(
    row = fields$row, start, elapsed, ok = success == "true",
    active, all_active = do.call(pmax, c(counts, na.rm = TRUE)),
    label = text(fields$label), thread = text(fields$threadname)
  )
}
