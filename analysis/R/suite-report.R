# A suite's report.md, section by section.

suite_report <- function(suite) {
  suite$entries <- summarise_entries(suite)
  suite$standings <- standings(suite)
  study <- study_parts(suite)
  plots <- list(rates.png = rates_plot(suite), ratios.png = standings_plot(suite))
  plots <- c(plots, list(study.png = study$plot))
  image <- function(file, text) if (!is.null(plots[[file]])) sprintf("![%s](%s)", text, file)
  findings <- suite_findings(suite)
  list(
    printed = c(findings, loss_lines(suite)),
    plots = plots,
    blocks = c(
      list(paste("# Benchmark:", markdown_text(suite$name))),
      list(paste(markdown_text(findings), collapse = " "), reading_guide),
      setting_section(suite),
      section("Standings", image("ratios.png", "Penstock's ratios"), overview_table(suite)),
      section("The study", image("study.png", "The study's result")),
      study$blocks,
      variant_sections(suite),
      section("Cases", image("rates.png", "Rates by case")),
      case_sections(suite),
      section("Problems", bullets(problem_lines(suite$problems))),
      section("Cases that Penstock loses", loss_block(suite))
    )
  )
}

reading_guide <- paste(
  "A rate is the median turn. A ratio is taken turn by turn, so it may differ a little from the",
  "ratio of two rates. Brackets hold 95% intervals, and a ratio whose interval includes 1 is",
  "within noise. With fewer than six turns, a rate's interval is only their range."
)

with_interval <- function(value, rows, show = times) {
  range <- ifelse(is.na(rows$low), "", sprintf(" (%s to %s)", show(rows$low), show(rows$high)))
  ifelse(is.na(value), "", paste0(show(value), range))
}

ratio_text <- function(rows) with_interval(rows$ratio, rows)

times_or_blank <- function(ratio) ifelse(is.na(ratio), "", times(ratio))

# A table without the columns that hold nothing.
filled_table <- function(columns, left) {
  markdown_table(Filter(function(cells) any(is_filled(cells)), columns), left)
}

setting_section <- function(suite) {
  versions <- split(suite$versions$contender, suite$versions$version)
  section("Machine and versions", bullets(c(
    sprintf("Machine: %s", suite$machine),
    sprintf("Server: %s", suite$server),
    sprintf("%s: %s", vapply(versions, and_list, ""), names(versions))
  )))
}

overview_table <- function(suite) {
  if (is.null(suite$standings)) {
    return(NULL)
  }
  rows <- suite$standings[suite$standings$leads, ]
  races <- rows[!duplicated(rows$race), ]
  columns <- lapply(names(rival_roles), function(role) {
    rival <- rows[rows$role == role, ]
    name <- if (role == "limit") "" else paste0(rival$rival, ": ")
    text <- sprintf("%s%s, %s", name, ratio_text(rival), rival$verdict)
    c(text, "")[match(races$race, rival$race, nomatch = nrow(rival) + 1)]
  })
  names(columns) <- paste("to", rival_roles)
  columns <- c(list(case = races$race, "Penstock's fastest" = races$contender), columns)
  filled_table(columns, names(columns))
}

case_sections <- function(suite) {
  cases <- suite$cases
  unlist(recursive = FALSE, lapply(seq_len(nrow(cases)), function(i) {
    in_case <- function(rows) rows[rows$case == cases$case[i], ]
    Filter(length, list(
      paste("###", markdown_text(cases$case[i])),
      if (cases$factors[i] != "") markdown_text(gsub(";", ", ", cases$factors[i], fixed = TRUE)),
      if (!cases$ranked[i]) "This case is reported, not ranked.",
      entry_table(in_case(suite$entries)),
      standing_table(in_case(suite$standings)),
      bullets(problem_lines(in_case(suite$problems)))
    ))
  }))
}

entry_table <- function(entries) {
  if (nrow(entries) == 0) {
    return(NULL)
  }
  entries <- entries[order(-entries$rate), ]
  figures <- c(
    "turns" = "turns", "CPU \u00b5s each" = "cpu_us_each", "bytes allocated each" = "bytes_each",
    "round trips each" = "round_trips_each", "wire bytes each" = "wire_bytes_each",
    "median \u00b5s" = "median_us", "99th percentile \u00b5s" = "p99_us",
    "slowest \u00b5s" = "slowest_us", "start-up ms" = "startup_ms", "failures" = "failures"
  )
  rates <- list(with_interval(entries$rate, entries, figure))
  names(rates) <- paste(entries$unit[1], "a second")
  words <- c("contender", "role", "setting")
  filled_table(c(entries[words], rates, lapply(figures, function(x) figure(entries[[x]]))), words)
}

standing_table <- function(rows) {
  if (NROW(rows) > 0) {
    against <- ifelse(rows$role == "limit", "", paste0(rival_roles[rows$role], ", "))
    filled_table(left = c("Penstock as", "against", "verdict"), list(
      "Penstock as" = rows$contender, against = paste0(against, rows$rival),
      "ratio of rates" = ratio_text(rows), verdict = rows$verdict,
      "ratio of CPU" = times_or_blank(rows$cpu)
    ))
  }
}

problem_lines <- function(problems) {
  sprintf("%s has no figures in %s: %s", problems$contender, problems$case, problems$problem)
}

loss_lines <- function(suite) {
  rows <- losses(suite$standings)
  c(
    if (!is.null(rows)) {
      rows <- rows[order(rows$verdict != "behind", rows$ratio), ]
      sprintf(
        "%s: %s has %s of the rate of %s, the %s: %s.",
        rows$race, rows$contender, ratio_text(rows), rows$rival, rival_roles[rows$role],
        rows$verdict
      )
    },
    problem_lines(suite$problems[suite$problems$role == "penstock", ])
  )
}

loss_block <- function(suite) {
  lines <- loss_lines(suite)
  if (length(lines) > 0) {
    bullets(lines)
  } else if (any(suite$standings$ranked & suite$standings$role != "limit")) {
    "None."
  } else {
    "No ranked case has both Penstock and a peer or a reference."
  }
}
