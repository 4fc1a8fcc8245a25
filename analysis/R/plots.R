# The plots. Shapes and labels repeat what colour says.

# Okabe and Ito's colours, which stay distinct under colour blindness.
palette_for <- function(names) {
  colours <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
  rep_len(colours, length(names))
}

is_ceiling <- function(series) series == "none" & are_routes(series)

series_colours <- function(series) replace(palette_for(series), is_ceiling(series), "#767676")

short_names <- function(names) shorten(one_line(names), 26)

series_labels <- function(series) {
  ifelse(is_ceiling(series), "none (no database)", short_names(series))
}

series_colour_scale <- function(series) {
  colours <- setNames(series_colours(series), series)
  scale_colour_manual(NULL, values = colours, labels = series_labels)
}

in_full <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)

# Points, scales and theme. `runs` has series as a factor.
base_plot <- function(runs, series) {
  counts <- sort(unique(c(0, runs$threads)))
  legible <- length(counts) <= 12 && min(diff(counts)) >= max(counts) / 30
  shapes <- setNames(rep_len(c(16, 17, 15, 18, 1, 2, 0, 5), length(series)), series)
  ggplot(runs, aes(.data$threads, .data$value, colour = .data$series, shape = .data$series)) +
    series_colour_scale(series) +
    scale_shape_manual(NULL, values = shapes, labels = series_labels) +
    scale_x_continuous(
      "Threads",
      breaks = if (legible) counts else unique(round(pretty(counts))),
      labels = in_full, limits = c(0, NA), expand = expansion(c(0, 0.03))
    ) +
    scale_y_continuous(
      breaks = pretty, labels = in_full, limits = c(0, NA), expand = expansion(c(0, 0.06))
    ) +
    plot_theme()
}

plot_theme <- function() {
  theme_minimal(base_size = 12) +
    theme(
      axis.line = element_line(colour = "grey55", linewidth = 0.3),
      axis.title.x = element_text(colour = "grey25", size = 11, margin = margin(t = 7)),
      axis.title.y = element_text(colour = "grey25", size = 11, margin = margin(r = 8)),
      panel.grid.major = element_line(colour = "grey92", linewidth = 0.3),
      panel.grid.minor = element_blank(),
      panel.spacing = unit(14, "pt"),
      strip.text = element_text(face = "bold", hjust = 0, size = 11),
      plot.title = element_text(face = "bold", size = 14),
      plot.title.position = "plot",
      plot.subtitle = element_text(colour = "grey35", size = 10.5, margin = margin(b = 12)),
      plot.margin = margin(14, 16, 10, 14)
    )
}

throughput_plot <- function(study) {
  runs <- study$throughput
  curves <- fitted_curves(study$fits, runs)
  labels <- end_labels(runs, curves)
  runs$series <- factor(runs$series, study$series)
  most <- max(runs$threads)
  jitter <- min(most / 250, diff(sort(unique(c(0, runs$threads)))) / 4)
  plot <- base_plot(runs, study$series) +
    geom_point(position = position_jitter(jitter, 0, seed = 1), size = 1.9, alpha = 0.55) +
    geom_text(aes(label = .data$label), labels, hjust = 0, fontface = "bold", size = 3.9) +
    coord_cartesian(xlim = c(0, most), clip = "off") +
    labs(title = plot_title(study), subtitle = plot_subtitle(study, curves)) +
    ylab("Requests a second") +
    theme(
      legend.position = "none",
      plot.margin = margin(14, 20 + 7 * max(nchar(labels$label, "width")), 10, 14)
    )
  if (is.null(curves)) plot else plot + geom_line(data = curves, linewidth = 0.9)
}

# The USL where it could be fitted, else the line.
chosen_fits <- function(fits) {
  fits <- fits[is_fitted(fits), ]
  fits[!duplicated(fits$series, fromLast = TRUE), ]
}

# Over the measured range only. A fit that explains little gets no curve.
fitted_curves <- function(fits, runs) {
  fits <- chosen_fits(fits)
  fits <- fits[!is_poor(fits), ]
  bind_rows(lapply(split(fits, seq_len(nrow(fits))), function(fit) {
    counts <- thread_counts(runs, fit$series)
    threads <- seq(min(counts), max(counts), length.out = 200)
    value <- predict_fit(fit, threads)
    data.frame(series = fit$series, model = fit$model, threads, value)[value >= 0, ]
  }))
}

# Each series' name to the right of where it ends, moved up where two would collide.
end_labels <- function(runs, curves) {
  series <- unique(runs$series)
  ends <- vapply(series, function(name) {
    curve <- curves$value[curves$series == name]
    last <- values_at(runs, name, max(thread_counts(runs, name)))
    if (length(curve) > 0) tail(curve, 1) else mean(last)
  }, 0)
  ends <- sort(ends)
  room <- seq_along(ends) * max(runs$value) * 0.05
  data.frame(
    series = names(ends), label = series_labels(names(ends)),
    threads = max(runs$threads) * 1.025, value = cummax(pmax(ends - room, 0)) + room
  )
}

plot_title <- function(study) {
  top <- if (length(study$baselines) > 0) {
    tail(speedups_of(study, study$subject, study$baselines[1]), 1)
  }
  title <- if (is.null(top)) "Throughput by threads" else headline(top)
  paste(strwrap(shorten(title, 200), 72), collapse = "\n")
}

plot_subtitle <- function(study, curves) {
  models <- c(usl = "Universal Scalability Law", linear = "linear")[unique(curves$model)]
  pattern <- "^delay: *(0*[.]?0*[1-9][0-9.]* ?[mu]?s)\\b.*"
  delay <- sub(pattern, "\\1", grep(pattern, study$environment, value = TRUE))
  fits <- if (!is.null(study$fits)) chosen_fits(study$fits)
  poor <- short_names(fits$series[is_poor(fits)])
  sentences <- paste(collapse = " ", c(
    paste0("Each point is a run", if (isFALSE(study$is_sweep)) ", or a level of one", "."),
    if (length(models) > 0) sprintf("Curves are %s fits.", paste(models, collapse = " or ")),
    if (length(poor) > 0) sprintf("No curve for %s: a fit explains too little.", and_list(poor)),
    sprintf("Added round trip: %s.", delay)
  ))
  paste(strwrap(sentences, 105), collapse = "\n")
}

latency_plot <- function(study) {
  runs <- study$latency
  runs$series <- factor(runs$series, study$series)
  runs$measure <- measure_names(runs)
  medians <- aggregate(value ~ series + threads + measure, runs, median)
  points <- ave(medians$value, medians$series, medians$measure, FUN = length)
  plot <- base_plot(runs, study$series) +
    geom_point(size = 1.5, alpha = 0.55) +
    facet_wrap("measure", scales = "free") +
    labs(
      title = "Latency by threads", y = "Milliseconds",
      subtitle = "Each point is a run. Lines join the medians. Each panel has its own scale."
    )
  if (any(points > 1)) plot + geom_line(data = medians[points > 1, ], linewidth = 0.7) else plot
}

save_plot <- function(plot, file) {
  height <- c(attr(plot, "height"), 5.4)[1]
  # png() reads a percent sign as the start of a page number.
  png(gsub("%", "%%", file, fixed = TRUE), width = 9, height = height, units = "in", res = 120)
  on.exit(dev.off())
  print(plot + theme(plot.background = element_rect(fill = "white", colour = NA)))
}
