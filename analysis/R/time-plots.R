# Throughput, latency and errors over time.

most_labels <- 7

# `rows` has a `value` at each `time`, for each `line` in each `panel`.
time_plot <- function(rows, legend, facets) {
  rows <- rows[is.finite(rows$value), ]
  rows$panel <- factor(rows$panel, unique(rows$panel))
  lines <- levels(rows$line)
  points <- ave(rows$value, rows$line, rows$panel, rows$series, FUN = length)
  colours <- if (length(lines) > most_labels) hcl.colors(length(lines)) else palette_for(lines)
  # Without failures, the axis of errors would have no height.
  errors <- rows[startsWith(as.character(rows$panel), "Failed"), ]
  errors$value <- rep(1, nrow(errors))
  plot <- ggplot(rows, aes(.data$time, .data$value, colour = .data$line)) +
    geom_blank(data = head(errors, 1)) +
    geom_line(data = rows[points > 1, ], linewidth = 0.6) +
    geom_point(data = rows[points <= 20, ], size = 1.2) +
    facets +
    scale_colour_manual(legend, values = colours, limits = lines, labels = short_names) +
    scale_y_continuous(NULL, labels = in_full, limits = c(0, NA)) +
    plot_theme() +
    theme(strip.text.y = element_text(size = 9, hjust = 0.5))
  structure(plot, height = 1.4 + 1.9 * nlevels(rows$panel))
}

# One run by label, or else several runs in total. NULL if no time passed.
timeline_plot <- function(study) {
  samples <- requests_of(study$samples)
  origins <- samples[, list(start = min(start)), keyby = "run"]$start
  since <- samples$end - origins[samples$run]
  if (max(since) == 0) {
    return(NULL)
  }
  labels <- which(tabulate(samples$label) > 0)
  by_label <- nrow(study$runs) == 1 && length(labels) <= most_labels
  line <- if (by_label) as.integer(samples$label) else samples$run
  names <- if (by_label) label_names(levels(samples$label)) else run_names(study$runs)
  # Enough samples in each slice that the lines show the load, not the slicing.
  count <- as.integer(max(1, min(100, length(since) / uniqueN(line) / 10)))
  width <- max(since) / count
  slice <- pmin(pmax(as.integer(ceiling(since / width)), 1L), count)
  cells <- samples[, list(
    samples = .N, errors = sum(!ok), p95_ms = percentile_of(elapsed, 0.95)
  ), keyby = list(line, slice)]
  # A slice in which nothing ended is a stall, and must show.
  last <- tapply(cells$slice, cells$line, max)
  grid <- data.frame(line = rep(as.integer(names(last)), last), slice = sequence(last))
  cells <- merge(grid, as.data.frame(cells), all.x = TRUE)
  panels <- list(
    "Samples a second" = 1000 * fcoalesce(cells$samples, 0L) / width,
    "95th percentile, ms" = cells$p95_ms,
    "Failed, %" = 100 * cells$errors / cells$samples
  )
  names <- make.unique(names, " #")
  rows <- data.frame(
    time = (cells$slice - 0.5) * width / 1000, series = "",
    line = factor(names[cells$line], names[unique(cells$line)]),
    panel = rep(names(panels), each = nrow(cells)), value = unlist(panels, use.names = FALSE)
  )
  time_plot(rows, NULL, facet_wrap("panel", ncol = 1, scales = "free_y")) +
    scale_x_continuous("Seconds since the start", labels = in_full, limits = c(0, NA)) +
    labs(
      title = "Throughput, latency and errors over time",
      subtitle = sprintf("In slices of %s s, by when a sample ended.", figure(width / 1000))
    )
}

run_names <- function(runs) if (uniqueN(runs$file) == 1) runs$series else runs$file

# The figures of each run of a sweep, for runs_plot().
point_figures <- function(study) {
  points <- study$points
  panels <- list(
    "Successes a second" = points$value, "99th percentile, ms" = points$p99_ms,
    "Failed, %" = 100 * points$errors / points$samples
  )
  data.frame(
    series = points$series, run = points$run, unit = if (study$is_rated) "Rate" else "Threads",
    load = if (study$is_rated) points$rate else points$threads,
    panel = rep(names(panels), each = nrow(points)), value = unlist(panels, use.names = FALSE)
  )
}

# The same of tables, which know no errors.
table_figures <- function(study) {
  shown <- head(intersect(c("p99_ms", typical_times), tolower(study$latency$measure)), 1)
  panel <- function(runs, name) {
    if (NROW(runs) > 0) {
      cbind(runs[c("series", "run", "value")], unit = "Threads", load = runs$threads, panel = name)
    }
  }
  rbind(
    panel(study$throughput, "Requests a second"),
    panel(study$latency[tolower(study$latency$measure) %in% shown, ], sub("_ms", ", ms", shown))
  )
}

# Runs in the order in which they were made. NULL if there are too few to show a course.
runs_plot <- function(rows) {
  if (max(rows$run) < 3) {
    return(NULL)
  }
  rows$time <- rows$run
  rows$line <- factor(figure(rows$load), unique(figure(sort(rows$load))))
  rows$series <- factor(rows$series, unique(rows$series))
  facets <- facet_grid(
    panel ~ series,
    scales = "free_y", labeller = labeller(series = short_names)
  )
  time_plot(rows, rows$unit[1], facets) +
    scale_x_continuous("Run", breaks = function(ends) unique(round(pretty(ends, 3)))) +
    labs(title = "From the first run to the last", subtitle = "A shared slope is drift.")
}
