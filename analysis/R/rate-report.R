# The report on a load that arrived at fixed rates.

# A run holds its rate if answers keep this share of the pace, and at most this share fails.
held_pace <- 0.95
held_errors <- 0.01

rate_report <- function(study, failures, details) {
  rates <- summarise_rates(study$points)
  over_time <- runs_plot(point_figures(study))
  by_series <- split(rates, factor(rates$series, study$series))
  found <- c(
    unlist(Map(rate_finding, by_series, series_labels(study$series))),
    failures,
    drift_between_runs(study$points, study$points$rate)
  )
  list(
    blocks = load_blocks(
      study, found, list("![Latency against throughput](rate.png)"), rate_section(rates),
      over_time_section(over_time), details
    ),
    plots = list(rate.png = rate_plot(study, rates), time.png = over_time),
    printed = c(unname(found), "", note_lines(study))
  )
}

# A row for each series and rate, with the medians of its runs.
summarise_rates <- function(points) {
  keeps_pace <- is.na(points$pace) | points$pace >= held_pace * points$rate
  points$holds <- keeps_pace & points$errors <= held_errors * points$samples
  key <- paste(points$series, points$rate)
  bind_rows(lapply(split(points, factor(key, unique(key))), function(runs) {
    data.frame(
      runs[1, c("series", "rate")],
      lapply(runs[c("value", "p50_ms", "p90_ms", "p99_ms")], median),
      least_p99_ms = min(runs$p99_ms), most_p99_ms = max(runs$p99_ms), max_ms = max(runs$max_ms),
      error_rate = sum(runs$errors) / sum(runs$samples), runs = nrow(runs), held = sum(runs$holds)
    )
  }))
}

rate_finding <- function(rates, name) {
  holds <- rates$held == rates$runs
  if (!any(holds)) {
    return(sprintf(
      "%s held no rate in every run, not even %s a second.", name, figure(rates$rate[1])
    ))
  }
  best <- max(which(holds))
  top <- rates[best, ]
  missed <- rates$rate[!holds & rates$rate < top$rate]
  paste(collapse = " ", c(
    sprintf(
      "The highest rate that %s held is %s a second, with a 99th percentile of %s ms",
      name, figure(top$rate), figure(top$p99_ms)
    ),
    if (top$runs == 1) {
      "(one run, so the noise is unknown)."
    } else {
      sprintf("(%s to %s in %d runs).", figure(top$least_p99_ms), figure(top$most_p99_ms), top$runs)
    },
    if (best == nrow(rates)) {
      "No higher rate was tried."
    } else if (rates$held[best + 1] > 0) {
      above <- rates[best + 1, ]
      sprintf("It held %s in only %d of %d runs.", figure(above$rate), above$held, above$runs)
    } else {
      sprintf("Its limit lies between that and %s.", figure(rates$rate[best + 1]))
    },
    if (length(missed) > 0) {
      sprintf("Yet it missed %s a second in some run.", and_list(figure(missed)))
    }
  ))
}

rate_section <- function(rates) {
  section(
    "Rates",
    sprintf(
      paste(
        "A run holds its rate if answers come at %s of it or more, and at most %s fail. Times are",
        "milliseconds from when a request was due, as the median over runs; max is over all runs."
      ),
      percent(held_pace), percent(held_errors)
    ),
    markdown_table(left = "series", list(
      series = rates$series, "due a second" = figure(rates$rate),
      "succeeded a second" = figure(rates$value), "error rate" = percent(rates$error_rate),
      p50 = figure(rates$p50_ms), p90 = figure(rates$p90_ms), p99 = figure(rates$p99_ms),
      max = figure(rates$max_ms), "held in" = sprintf("%d of %d runs", rates$held, rates$runs)
    ))
  )
}

rate_plot <- function(study, rates) {
  panels <- c(p50_ms = "Median", p99_ms = "99th percentile")
  rows <- bind_rows(lapply(names(panels), function(measure) {
    data.frame(
      series = factor(rates$series, study$series), value = rates$value, ms = rates[[measure]],
      panel = factor(panels[[measure]], panels),
      outcome = ifelse(rates$held == rates$runs, "held", "did not hold")
    )
  }))
  plot <- ggplot(rows, aes(.data$value, pmax(.data$ms, 0.001), colour = .data$series)) +
    geom_point(aes(shape = .data$outcome), size = 2.6, stroke = 1) +
    facet_wrap("panel") +
    series_colour_scale(study$series) +
    scale_shape_manual(NULL, values = c(held = 16, "did not hold" = 4)) +
    scale_x_continuous("Successful requests a second", labels = in_full, limits = c(0, NA)) +
    scale_y_log10("Milliseconds from when a request was due", labels = figure) +
    labs(
      title = "Latency against throughput",
      subtitle = "Each point is a rate, as the median of its runs. The time scale is logarithmic."
    ) +
    plot_theme()
  if (uniqueN(rates$rate) > 1) plot + geom_path(linewidth = 0.6) else plot
}
