# A suite's plots: each is points with intervals, a label to a line.

role_colours <- c(penstock = "#0072B2", peer = "#D55E00", reference = "#009E73", limit = "#767676")

# More panels or lines than these cannot be read on a page.
most_panels <- 24
most_lines <- 40

in_order <- function(labels) factor(labels, unique(labels))

# `rows` has value, low and high. The plot's attribute "height" is what its lines need, in inches.
interval_plot <- function(rows, label, group, panel = "", scales = "fixed", colours = NULL) {
  rows <- data.frame(
    rows[c("value", "low", "high")],
    label = factor(label, rev(unique(label))), group = in_order(group), panel = in_order(panel)
  )
  if (scales == "free") rows$label <- in_order(paste(panel, label, sep = "\n"))
  groups <- levels(rows$group)
  if (is.null(colours)) colours <- setNames(series_colours(groups), groups)
  shapes <- setNames(rep_len(c(16, 17, 15, 18, 1, 2, 0, 5), length(colours)), names(colours))
  panels <- nlevels(rows$panel)
  columns <- min(panels, 2)
  abreast <- max(tapply(group, paste(panel, label), function(line) length(unique(line))))
  lines <- max(tapply(label, rows$panel, function(labels) length(unique(labels))))
  height <- 1.3 + ceiling(panels / columns) * (0.55 + lines * (0.09 + 0.07 * abreast))
  apart <- position_dodge(if (abreast > 1) 0.7 else 0)
  rows$from_top <- factor(rows$group, rev(groups))
  plot <- ggplot(rows, aes(.data$value, .data$label, colour = .data$group)) +
    aes(group = .data$from_top) +
    geom_linerange(
      aes(xmin = .data$low, xmax = .data$high),
      position = apart, linewidth = 0.5, na.rm = TRUE, orientation = "y"
    ) +
    geom_point(aes(shape = .data$group), position = apart, size = 1.9, na.rm = TRUE) +
    scale_colour_manual(NULL, values = colours) +
    scale_shape_manual(NULL, values = shapes) +
    scale_y_discrete(NULL, labels = function(labels) shorten(sub(".*\n", "", labels), 44)) +
    labs(subtitle = "Lines are 95% intervals.") +
    plot_theme() +
    theme(
      axis.text = element_text(size = 9), legend.position = "top", legend.justification = "left",
      legend.margin = margin(), panel.spacing = unit(14, "pt"),
      plot.subtitle = element_text(margin = margin(b = 4)),
      strip.text = element_text(face = "bold", hjust = 0, size = 9.5), strip.clip = "off"
    )
  if (panels > 1) plot <- plot + facet_wrap("panel", ncol = columns, scales = scales)
  structure(plot, height = min(height, 30))
}

rate_axis <- function(entries) {
  brief <- function(x) {
    power <- findInterval(x, c(1e3, 1e6, 1e9))
    paste0(figure(x / 1000^power), c("", "k", "M", "G")[power + 1])
  }
  list(
    scale_x_continuous(
      NULL,
      limits = c(0, NA), breaks = function(limits) pretty(limits, 4), labels = brief,
      expand = expansion(c(0, 0.06))
    ),
    if (any(entries$turns < 6)) labs(subtitle = "Lines are 95% intervals, or ranges below 6 turns.")
  )
}

# Ratios on a logarithmic axis, with a line at `par`. NULL without any.
ratio_plot <- function(rows, label, group, title, panel = "", par = 1, colours = NULL) {
  if (all(is.na(rows$ratio))) {
    return(NULL)
  }
  rows$value <- rows$ratio
  # A few wide intervals run off the edge, rather than squeeze all the points together.
  points <- range(par * c(0.9, 1.1), rows$ratio, na.rm = TRUE)
  ends <- range(points, rows$low, rows$high, na.rm = TRUE)
  ends <- pmin(pmax(ends, points[1] / 2), points[2] * 2)
  interval_plot(rows, label, group, panel, colours = colours) +
    geom_vline(xintercept = par, colour = "grey35", linewidth = 0.4) +
    scale_x_log10(NULL, breaks = ratio_breaks, labels = figure) +
    coord_cartesian(xlim = ends) +
    labs(title = title)
}

ratio_breaks <- function(limits) {
  span <- limits[2] / limits[1]
  steps <- if (span > 300) 1 else if (span > 10) c(1, 2, 5) else c(1, 1.5, 2, 3, 5, 7)
  if (span < 3) pretty(limits) else c(outer(steps, 10^(-6:6)))
}

rates_plot <- function(suite) {
  entries <- suite$entries
  if (nrow(entries) > 0 && nrow(suite$cases) <= most_panels) {
    entries <- entries[order(match(entries$case, suite$cases$case), entries$rate), ]
    entries$value <- entries$rate
    panel <- paste0(entries$case, " (", entries$unit, ifelse(entries$ranked, ")", "; unranked)"))
    interval_plot(entries, entries$contender, entries$role, panel, "free", role_colours) +
      rate_axis(entries) +
      labs(title = paste0(shorten(suite$name, 40), ": median rate a second"))
  }
}

standings_plot <- function(suite) {
  rows <- suite$standings[suite$standings$leads & suite$standings$ranked, ]
  label <- rows$race
  # Many cases share a line with those that agree in their first two factors.
  if (length(unique(label)) > most_lines) {
    first_two <- sub("^([^;]*;[^;]*);.*", "\\1", rows$factors)
    label <- gsub(";", ", ", gsub("[^;=]+=", "", first_two))
  }
  ratio_plot(
    rows, label, rival_roles[rows$role], "Penstock's fastest against the others: above 1 is ahead",
    colours = setNames(role_colours[names(rival_roles)], rival_roles)
  )
}
