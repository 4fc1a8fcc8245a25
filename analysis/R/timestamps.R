# JMeter's timestamps, as milliseconds since 1970.

timestamp_formats <- c(outer(
  c("%Y/%m/%d ", "%Y-%m-%d ", "%Y-%m-%dT", "%m/%d/%y ", "%d/%m/%y ", "%m/%d/%Y ", "%d/%m/%Y ",
    "%d.%m.%Y ", "%d-%m-%Y ", "%m-%d-%Y "),
  c("%H:%M:%OS", "%H:%M:%OS%z", "%H:%M:%OS %z", "%H:%M:%OSZ"),
  paste0
))

is_millis <- function(stamps) grepl("^[0-9]{1,15}([.]0+)?$", stamps, perl = TRUE)

# NA where a stamp has another format.
parse_dates <- function(stamps, format) {
  # Not every R takes a colon in a zone.
  if (any(endsWith(format, "%z"))) {
    stamps <- sub("([-+][0-9]{2}):([0-9]{2})$", "\\1\\2", stamps, perl = TRUE)
  }
  # strptime() ignores what follows the format, unless the format ends in something to match.
  time <- strptime(paste0(chartr(",", ".", stamps), "|"), paste0(format, "|"), tz = "UTC")
  millis <- round(as.numeric(as.POSIXct(time)) * 1000)
  # A year of two digits also passes for one of four.
  replace(millis, millis < 0, NA)
}

formats_of <- function(stamp) timestamp_formats[!is.na(parse_dates(stamp, timestamp_formats))]

is_timestamp <- function(stamp) is_millis(stamp) || length(formats_of(stamp)) > 0

# All stamps of a file have the format of its first. NA where one has not.
parse_timestamps <- function(stamps, file) {
  if (is.numeric(stamps)) {
    return(as.numeric(stamps))
  }
  formats <- formats_of(stamps[1])
  if (length(formats) == 0) {
    return(as.numeric(replace(stamps, !is_millis(stamps), NA)))
  }
  readings <- lapply(formats, parse_dates, stamps = stamps)
  gaps <- vapply(readings, function(millis) sum(is.na(millis)), 0)
  readings <- readings[gaps == min(gaps)]
  spans <- vapply(readings, function(millis) diff(range(millis, na.rm = TRUE)), 0)
  if (length(unique(spans)) > 1) {
    bad_input(
      file, NA, "%s could start with the day or the month; save timestamps as milliseconds",
      quoted(stamps[1])
    )
  }
  readings[[1]]
}
