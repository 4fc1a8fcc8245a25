# The questions that single suites ask. Each study gives blocks of Markdown and a plot.

study_parts <- function(suite) {
  if (nrow(suite$entries) > 0) {
    switch(suite$name,
      arrays = arrays_study(suite),
      fdw = fdw_study(suite),
      interfaces = interfaces_study(suite),
      pool = pool_study(suite),
      scale = scale_study(suite),
      tls = tls_study(suite)
    )
  }
}

# A section with a row for each ratio, then any further `columns`. Nothing if there are no rows.
ratio_section <- function(title, text, rows, columns = list(), ratio = "ratio of rates") {
  if (!is.null(rows)) {
    names <- list(case = rows$case, contender = rows$contender)
    if (any(rows$rival != rows$contender)) names$against <- rows$rival
    ratios <- setNames(list(ratio_text(rows)), ratio)
    section(title, text, filled_table(c(names, ratios, columns), names(names)))
  }
}

# Pairs of contenders that show what a feature costs, in whichever suite has them.
variant_sections <- function(suite) {
  plain <- c(
    "penstock-timeout" = "penstock", "penstock-records" = "penstock-database",
    "penstock-copy" = "penstock-database"
  )
  pairs <- against_contender(suite, plain[suite$entries$contender])
  slow <- against_plain(suite, "-slow", figure = "median_us")
  latencies <- function(column) {
    values <- suite$entries[[column]]
    paste(figure(values[slow$over]), "and", figure(values[slow$of]))
  }
  c(
    ratio_section(
      "Ways to do the same", NULL, pairs,
      list("ratio of CPU" = times_or_blank(cost_ratio(suite, pairs, "cpu_us_each")))
    ),
    ratio_section(
      "Beside a slow query", "The latency of short queries, without the slow query and with it.",
      slow,
      list("median \u00b5s" = latencies("median_us"), "slowest \u00b5s" = latencies("slowest_us")),
      "ratio of medians"
    )
  )
}

pool_study <- function(suite) {
  entries <- suite$entries
  peers <- which(entries$role == "peer")
  ours <- match(paste(entries$case[peers], "penstock"), paste(entries$case, entries$role))
  rows <- entry_ratios(suite, ours, peers)
  latencies <- function(column) times_or_blank(cost_ratio(suite, rows, column))
  list(
    blocks = ratio_section(
      "Against each pool", "A ratio of latencies below 1 is in Penstock's favour.", rows,
      list("ratio of medians" = latencies("median_us"), "of 99th percentiles" = latencies("p99_us"))
    ),
    plot = ratio_plot(rows, rows$case, rows$rival, "Penstock's rate, as a multiple of each pool's")
  )
}

tls_study <- function(suite) {
  rows <- against_plain(suite, "-tls")
  rates <- suite$entries$rate
  list(
    blocks = ratio_section(
      "Share kept with TLS", NULL, rows,
      list("rate with" = figure(rates[rows$of]), "rate without" = figure(rates[rows$over])),
      "share kept"
    ),
    plot = ratio_plot(rows, rows$case, rows$rival, "Rate with TLS, as a share of the rate without")
  )
}

arrays_study <- function(suite) {
  rows <- against_plain(suite, "-binary", "-text")
  wire <- suite$entries$wire_bytes_each
  list(
    blocks = ratio_section(
      "Binary against text", "Above 1, binary is faster. Bytes are those from the server.", rows,
      list(
        verdict = verdict(rows),
        "ratio of CPU" = times_or_blank(cost_ratio(suite, rows, "cpu_us_each")),
        "bytes in binary" = figure(wire[rows$of]), "bytes in text" = figure(wire[rows$over])
      )
    ),
    plot = ratio_plot(
      rows, level_of(rows$factors, "value"), sub("-binary$", "", rows$contender),
      "Rate in binary, as a multiple of the rate in text", level_of(rows$factors, "link")
    )
  )
}

fdw_study <- function(suite) {
  overhead <- against_level(suite, "target", "local")
  pipelined <- against_plain(suite, "-pipelined")
  ours <- suite$entries$role == "penstock"
  list(
    blocks = c(
      fdw_spread_section(suite),
      ratio_section(
        "Overhead of postgres_fdw", "Each contender against itself on the local tables.", overhead,
        list("added ms" = figure(fdw_added_ms(suite, overhead))), "share kept"
      ),
      ratio_section(
        "What pipelining wins back",
        "The share is of what postgres_fdw costs Penstock without pipelining.", pipelined,
        list("share of the loss" = fdw_won_back(suite, pipelined, overhead))
      ),
      ratio_section(
        "Against pgbench's default mode", NULL,
        against_contender(suite, ifelse(ours, "pgbench", ""))
      )
    ),
    plot = fdw_plot(suite$entries)
  )
}

fdw_connections <- function(entries) parse_numbers(level_of(entries$factors, "connections"), ".")

fdw_spread_section <- function(suite) {
  entries <- suite$entries
  rates <- lapply(seq_len(nrow(entries)), by_turn, suite = suite)
  latencies <- Map(function(tps, count) 1000 * count / tps, rates, fdw_connections(entries))
  spread <- function(values, unit) {
    columns <- lapply(c(min, mean, max), function(summary) figure(vapply(values, summary, 0)))
    setNames(columns, paste(c("min", "mean", "max"), unit))
  }
  names <- c("case", "contender")
  section(
    "Transactions a second, and latency",
    paste(
      "Over the turns. Latency is connections / TPS, as in pgbench. With pipelining that is the",
      "time between two answers, and one transaction waits longer."
    ),
    filled_table(c(entries[names], spread(rates, "TPS"), spread(latencies, "ms")), names)
  )
}

fdw_added_ms <- function(suite, overhead) {
  ms <- 1000 * fdw_connections(suite$entries) / suite$entries$rate
  ms[overhead$of] - ms[overhead$over]
}

fdw_won_back <- function(suite, pipelined, overhead) {
  rates <- suite$entries$rate
  local <- c(overhead$over, NA)[match(pipelined$over, overhead$of)]
  lost <- rates[local] - rates[pipelined$over]
  won <- rates[pipelined$of] - rates[pipelined$over]
  ifelse(!is.na(lost) & lost > 0, paste0(round(100 * won / lost), "%"), "")
}

fdw_plot <- function(entries) {
  panel <- paste0(
    level_of(entries$factors, "work"), ", ", count_of(fdw_connections(entries), "connection")
  )
  rows <- data.frame(value = entries$rate, entries[c("low", "high")])
  interval_plot(rows, level_of(entries$factors, "target"), entries$contender, panel, "free_x") +
    rate_axis(entries) +
    labs(title = "Transactions a second, by target")
}

scale_study <- function(suite) {
  entries <- suite$entries
  size <- parse_numbers(level_of(entries$factors, "size"), ".")
  series <- paste(entries$contender, other_factors(entries$factors, "size"))
  smaller <- vapply(seq_along(size), function(i) {
    below <- which(series == series[i] & size < size[i] & size > 0)
    below[which.max(size[below])][1]
  }, 0L)
  rows <- entry_ratios(suite, seq_along(size), smaller)
  if (!is.null(rows)) {
    # Time is size / rate. A step that is not tenfold is scaled to one that is.
    steps <- log10(size[rows$of] / size[rows$over])
    rows$estimate <- log(10) - rows$estimate / steps
    rows$variance <- rows$variance / steps^2
    rows <- with_ratio(rows)
    step <- paste(whole(size[rows$over]), "to", whole(size[rows$of]))
    label <- paste0(level_of(rows$factors, "dimension"), ", ", step)
    title <- "Time for ten times the size"
    list(
      blocks = ratio_section(
        title, "10 is linear.", rows, list(sizes = step), "times the time"
      ),
      plot = ratio_plot(rows, label, rows$contender, title, par = 10)
    )
  }
}
