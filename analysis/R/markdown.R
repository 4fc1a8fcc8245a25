# A load test's report.md, section by section.

# What was `found` comes first, and where it came from last.
load_blocks <- function(study, found, ...) {
  c(
    list("# Load test report"),
    as.list(markdown_text(found)),
    ...,
    section("Environment", bullets(study$environment)),
    section("Input", bullets(c(paste("Read", and_list(study$files)), study$notes)))
  )
}

# A heading and its blocks, or nothing if they are all empty.
section <- function(title, ...) {
  blocks <- Filter(length, list(...))
  if (length(blocks) > 0) c(list(paste("##", title)), blocks)
}

bullets <- function(items) if (length(items) > 0) paste("-", markdown_text(items))

over_time_section <- function(plot) {
  if (!is.null(plot)) section("Over time", "![The figures over time](time.png)")
}

speedup_sections <- function(all) {
  unlist(recursive = FALSE, lapply(unique(all$of), function(of) {
    rows <- all[all$of == of, ]
    section(
      paste("Speed-up of", markdown_text(of)),
      "The ratio of mean throughputs. A difference is within noise when its interval includes 1.",
      markdown_table(left = c("over", "verdict"), list(
        over = rows$over, threads = whole(rows$threads), "speed-up" = times(rows$ratio),
        "95% interval" = interval(rows), verdict = verdict(rows)
      ))
    )
  }))
}

overall_section <- function(overall) {
  if (!is.null(overall)) {
    reason <- markdown_text(overall_reason(overall))
    section("Over all runs", bullets(overall_lines(overall)), reason)
  }
}

throughput_section <- function(study) {
  runs <- study$throughput
  counts <- sort(unique(runs$threads))
  describe <- function(threads, series) {
    values <- values_at(runs, series, threads)
    count <- length(values)
    spread <- if (count > 1) paste(" \u00b1", figure(sd(values))) else ""
    if (count == 0) "" else sprintf("%s%s (%d)", figure(mean(values)), spread, count)
  }
  columns <- sapply(unique(runs$series), simplify = FALSE, function(series) {
    vapply(counts, describe, "", series)
  })
  section(
    "Throughput",
    "Successful requests a second: mean \u00b1 standard deviation (runs).",
    markdown_table(c(list(threads = whole(counts)), columns))
  )
}

fit_section <- function(fits, runs) {
  r_squared <- function(fits) ifelse(is.na(fits$r_squared), "", sprintf("%.3f", fits$r_squared))
  line <- fits[fits$model == "linear", ]
  law <- fits[fits$model == "usl", ]
  most <- vapply(law$series, function(series) max(thread_counts(runs, series)), 0)
  peak <- ifelse(law$peak_threads > most, paste("beyond", whole(most)), whole(law$peak_threads))
  peak[is.na(peak)] <- ifelse(is_fitted(law), "no peak", "")[is.na(peak)]
  words <- c("series", "note")
  section(
    "Fits",
    "Linear: throughput = intercept + slope \u00d7 threads.",
    markdown_table(left = words, list(
      series = line$series, intercept = figure(line$intercept), slope = figure(line$slope),
      "R squared" = r_squared(line), note = line$note
    )),
    paste(
      "Universal Scalability Law: throughput at N threads =",
      "lambda N / (1 + sigma (N - 1) + kappa N (N - 1)). Lambda is one thread's throughput, sigma",
      "the share of work that waits its turn, and kappa the cost of threads disturbing each other."
    ),
    markdown_table(left = words, list(
      series = law$series, lambda = figure(law$lambda), sigma = figure(law$sigma),
      kappa = figure(law$kappa), "peak at threads" = peak, "R squared" = r_squared(law),
      note = law$note
    ))
  )
}

latency_section <- function(latency) {
  if (is.null(latency)) {
    return(NULL)
  }
  keys <- unique(latency[c("series", "threads")])
  measures <- split(latency, measure_names(latency))
  columns <- lapply(measures, function(runs) {
    figure(mapply(function(...) median(values_at(runs, ...)), keys$series, keys$threads))
  })
  section(
    "Latency",
    "![Latency by threads](latency.png)",
    "Milliseconds, the median over runs.",
    markdown_table(c(list(series = keys$series, threads = whole(keys$threads)), columns), "series")
  )
}

measure_names <- function(latency) {
  measure <- sub("_ms$", "", tolower(latency$measure))
  factor(measure, unique(measure))
}
