# The report on JMeter's samples.

most_listed_rows <- 200

# What jmeter/run --rate calls a request that no thread got to.
unsent_label <- "not sent"

sample_report <- function(study) {
  study$points <- load_points(study)
  statistics <- label_statistics(study)
  failures <- failure_findings(statistics)
  details <- c(label_section(statistics), failure_section(study))
  report <- if (study$is_rated) {
    rate_report(study, failures, details)
  } else {
    thread_report(study, statistics, failures, details)
  }
  report$tables$statistics.csv <- statistics[c(
    "series", "threads", "rate", "label", "samples", "errors", "mean_ms", "min_ms",
    names(percentiles), "max_ms", "throughput"
  )]
  report
}

thread_report <- function(study, statistics, failures, details) {
  is_one_load <- sum(statistics$is_total) == 1
  totals <- if (is_one_load && !study$is_sweep) total_findings(study, statistics)
  warnings <- c(failures, if (!study$is_sweep) drift_within_runs(study))
  over_time <- if (study$is_sweep) runs_plot(point_figures(study)) else timeline_plot(study)
  points <- study$points[which(study$points$value > 0), ]
  labels <- if (is_one_load) label_lines(statistics)
  loads <- nrow(unique(points[c("series", "threads")]))
  if (loads < if (study$is_sweep) 1 else 2) {
    found <- c(totals, warnings)
    return(list(
      blocks = load_blocks(study, found, over_time_section(over_time), details),
      plots = list(time.png = over_time),
      printed = c(found, "", labels, note_lines(study))
    ))
  }
  if (nrow(points) < nrow(study$points)) {
    left_out <- count_of(nrow(study$points) - nrow(points), "point")
    study$notes <- c(study$notes, sprintf("The fits leave out %s with no success.", left_out))
  }
  study$throughput <- points[c("series", "threads", "value", "run")]
  study$latency <- point_latencies(points)
  study$series <- unique(points$series)
  report <- scaling_report(study, over_time, c(totals, warnings), details)
  report$printed <- c(report$printed, labels)
  report
}

total_findings <- function(study, statistics) {
  total <- statistics[statistics$is_total, ]
  labels <- statistics[!statistics$is_total, ]
  slowest <- labels[which.max(labels$p95_ms), ]
  runs <- nrow(study$runs)
  range <- throughput_interval(study, total$throughput)
  sureness <- if (is.na(range$low)) "too few samples for an interval" else figure_interval(range)
  c(
    if (is.na(total$throughput)) {
      sprintf("%s took no time, so there is no rate.", count_of(total$samples, "sample"))
    } else {
      sprintf(
        "Throughput was %s a second (%s): %s in %s of %s s%s.",
        figure(total$throughput), sureness, count_of(total$samples, "sample"),
        if (runs == 1) "one run" else count_of(runs, "run"), figure(total$seconds / runs),
        if (total$errors == 0) ", with no failure" else ""
      )
    },
    paste(collapse = " ", c(
      sprintf(
        "The median time was %s ms, and the 95th percentile %s ms.",
        figure(total$p50_ms), figure(total$p95_ms)
      ),
      if (slowest$p95_ms > min(labels$p95_ms)) {
        sprintf(
          "The slowest label is %s, with a 95th percentile of %s ms.",
          quoted(one_line(slowest$label)), figure(slowest$p95_ms)
        )
      }
    ))
  )
}

# For each series with failures, how many there were, and the labels that failed most.
failure_findings <- function(statistics) {
  by_series <- split(statistics, factor(statistics$series, unique(statistics$series)))
  unlist(use.names = FALSE, lapply(by_series, function(rows) {
    counts <- rows[c("samples", "errors")]
    total <- colSums(counts[rows$is_total, ])
    labels <- rowsum(counts[!rows$is_total, ], rows$label[!rows$is_total])
    shares <- setNames(labels$errors / labels$samples, rownames(labels))
    worst <- head(sort(shares[shares > 0], decreasing = TRUE), 3)
    if (length(worst) > 0) {
      each <- paste(percent(worst), "of", quoted(one_line(names(worst))))
      is_unsent <- names(worst) == unsent_label
      each[is_unsent] <- paste(whole(labels[unsent_label, "errors"]), "were due but never sent")
      sprintf(
        "%s of the samples%s failed (%s of %s)%s.",
        percent(total[["errors"]] / total[["samples"]]),
        if (length(by_series) > 1) paste(" of", rows$series[1]) else "",
        whole(total[["errors"]]), whole(total[["samples"]]),
        if (nrow(labels) > 1) paste(":", and_list(each)) else ""
      )
    }
  }))
}

# The totals, and the labels with the most samples.
listed_rows <- function(statistics, most) {
  statistics[rank(-statistics$samples, ties.method = "first") <= most | statistics$is_total, ]
}

label_lines <- function(statistics) {
  rows <- listed_rows(statistics[!statistics$is_total, ], 10)
  sprintf(
    "%s: %s, %s failed, %s a second, median %s ms, 95th percentile %s ms",
    shorten(one_line(rows$label), 60), count_of(rows$samples, "sample"),
    percent(rows$errors / rows$samples), sub("^$", "?", figure(rows$throughput)),
    figure(rows$p50_ms), figure(rows$p95_ms)
  )
}

label_section <- function(statistics) {
  # The total of a single label would only repeat it.
  load <- do.call(paste, statistics[c("series", "threads", "rate")])
  all <- statistics[!statistics$is_total | ave(statistics$samples, load, FUN = length) > 2, ]
  rows <- listed_rows(all, most_listed_rows)
  loads <- list(series = rows$series, threads = whole(rows$threads), rate = figure(rows$rate))
  times <- c("mean_ms", "min_ms", names(percentiles), "max_ms")
  section(
    "Labels",
    paste(
      "Times are in milliseconds. As in JMeter's dashboard, failed samples count in every figure,",
      "and the total leaves out transactions, which repeat the samples within them."
    ),
    markdown_table(left = c("series", "label"), c(
      Filter(function(cells) uniqueN(cells) > 1, loads),
      list(
        label = rows$label, samples = whole(rows$samples), failed = whole(rows$errors),
        "error rate" = percent(rows$errors / rows$samples), "a second" = figure(rows$throughput)
      ),
      setNames(lapply(rows[times], figure), sub("_ms", "", times))
    )),
    if (nrow(rows) < nrow(all)) {
      sprintf("These are the busiest of %s rows. statistics.csv has them all.", whole(nrow(all)))
    }
  )
}

failure_section <- function(study) {
  codes <- failure_codes(study)
  if (nrow(codes) > 0) {
    section(
      "Failures",
      "The most frequent codes of failed samples. A code such as 200 means a failed assertion.",
      markdown_table(left = c("series", "label", "response code"), c(
        if (length(study$series) > 1) codes["series"],
        list(
          label = label_names(codes$label), "response code" = as.character(codes$code),
          samples = whole(codes$count)
        )
      ))
    )
  }
}
