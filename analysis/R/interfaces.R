# The study of interfaces: its normalised ranking, and the effect of single choices.

interfaces_study <- function(suite) {
  entries <- suite$entries
  entries$duration <- vapply(seq_len(nrow(entries)), function(i) mean(1 / by_turn(suite, i)), 0)
  entries <- entries[entries$ranked & entries$role != "limit", ]
  by_contender <- normalised_ranking(entries$duration, entries$contender, entries$case)
  by_transport <- transport_ranking(entries)
  list(
    blocks = c(
      ranking_section("contender", by_contender, paste(
        "Within each case, mean durations are scaled from 0 for the fastest to 1 for the slowest,",
        "then averaged. Contenders that ran different cases compare only roughly."
      )),
      ranking_section("transport", by_transport, paste(
        "The same, within each contender's cases that differ only in transport,",
        "where it ran over the most transports."
      )),
      effect_section("prepared statements", prepared_ratios(suite), "transport"),
      effect_section("pipelining", pipeline_ratios(suite), "transport"),
      effect_section("TLS", against_level(suite, "tls", "off"), "connection"),
      startup_section(suite)
    ),
    plot = ranking_plot(by_contender, by_transport)
  )
}

# A driver that prepares by default, as Penstock does, has X and X-unprepared.
prepared_ratios <- function(suite) {
  by_default <- against_contender(suite, paste0(suite$entries$contender, "-unprepared"))
  rbind(against_plain(suite, "-prepared"), by_default)
}

# Every pipeline uses prepared statements, so it is set against X-prepared, where there is one.
pipeline_ratios <- function(suite) {
  contenders <- suite$entries$contender
  plain <- sub("-pipeline$", "", contenders)
  prepared <- paste0(plain, "-prepared")
  rivals <- ifelse(prepared %in% contenders, prepared, plain)
  against_contender(suite, ifelse(plain == contenders, "", rivals))
}

# The mean score of each candidate, where each group scales its durations from 0 to 1.
normalised_ranking <- function(duration, candidate, group) {
  if (!anyDuplicated(group)) {
    return(NULL)
  }
  score <- ave(duration, group, FUN = function(times) {
    if (length(times) < 2) NA else (times - min(times)) / max(diff(range(times)), 1e-300)
  })
  scores <- split(score[!is.na(score)], candidate[!is.na(score)])
  rows <- bind_rows(Map(names(scores), scores, f = function(name, scores) {
    cases <- length(scores)
    value <- mean(scores)
    margin <- if (cases > 1) qt(0.975, cases - 1) * sd(scores) / sqrt(cases) else NA
    data.frame(name, cases, value, low = max(value - margin, 0), high = min(value + margin, 1))
  }))
  rows[order(rows$value), ]
}

# Between fewer transports, the middle one would score as the fastest or the slowest.
transport_ranking <- function(entries) {
  group <- paste(entries$contender, other_factors(entries$factors, "transport"))
  transports <- table(group)[group]
  full <- which(transports == max(0, transports))
  transport <- level_of(entries$factors, "transport")
  normalised_ranking(entries$duration[full], transport[full], group[full])
}

ranking_section <- function(candidate, rows, text) {
  if (!is.null(rows)) {
    score <- with_interval(rows$value, rows, function(x) sprintf("%.3f", x))
    columns <- setNames(list(rows$name, score, whole(rows$cases)), c(candidate, "score", "cases"))
    section(paste("Ranking by", candidate), text, markdown_table(columns, candidate))
  }
}

ranking_plot <- function(by_contender, by_transport) {
  rows <- rbind(by_contender, by_transport)
  if (!is.null(rows)) {
    panel <- rep(c("contender", "transport"), c(NROW(by_contender), NROW(by_transport)))
    driver <- ifelse(startsWith(rows$name, "penstock"), "penstock", "peer")
    interval_plot(rows, rows$name, driver, colours = role_colours) +
      facet_grid(rows = vars(!!panel), scales = "free_y", space = "free_y") +
      scale_x_continuous(NULL, limits = c(0, 1)) +
      labs(
        title = "Normalised duration: 0 is always fastest, 1 always slowest",
        subtitle = "The mean over cases, with its 95% interval."
      ) +
      theme(legend.position = "none", strip.text = element_blank())
  }
}

# Ratios averaged over the cases that share a contender, the work and a level of `key`.
effect_section <- function(choice, rows, key) {
  if (is.null(rows)) {
    return(NULL)
  }
  labels <- data.frame(rows$contender, level_of(rows$factors, "work"), level_of(rows$factors, key))
  names(labels) <- c("contender", "work", key)
  group <- do.call(paste, labels)
  groups <- split(rows, factor(group, unique(group)))
  effects <- with_ratio(estimate_each(groups, average))
  extremes <- vapply(groups, function(rows) paste(times(range(rows$ratio)), collapse = " to "), "")
  cases <- vapply(groups, nrow, 0)
  columns <- data.frame(
    labels[!duplicated(group), ],
    ratio = ratio_text(effects), verdict = verdict(effects), cases = whole(cases),
    "over the cases" = ifelse(cases > 1, extremes, ""), check.names = FALSE
  )
  section(
    paste("Effect of", choice),
    sprintf("The rate with %s over the rate without, as the geometric mean of the cases.", choice),
    filled_table(columns[order(columns$contender, columns$work), ], c(names(labels), "verdict"))
  )
}

startup_section <- function(suite) {
  turns <- suite$turns[!is.na(suite$turns$startup_ms), ]
  if (nrow(turns) > 0) {
    times <- split(turns$startup_ms, turns$contender)
    rows <- as.data.frame(do.call(rbind, lapply(times, median_interval)))
    rows <- rows[order(rows$rate), ]
    section(
      "Start-up",
      "The median time to start and end the process. No rate includes it, but the CPU times do.",
      markdown_table(
        list(contender = rownames(rows), ms = with_interval(rows$rate, rows, figure)), "contender"
      )
    )
  }
}
