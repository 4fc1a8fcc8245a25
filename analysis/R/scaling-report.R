# The report on how series scale with threads, and how they compare.

# JMeter's samples add `remarks` to the findings, and sections of `details`.
scaling_report <- function(study, over_time, remarks = NULL, details = NULL) {
  study <- analyse(study)
  overall <- study$overall
  found <- c(findings(study), remarks, drift_between_runs(study$throughput))
  list(
    blocks = load_blocks(
      study, found, list("![Throughput by threads](throughput.png)"),
      speedup_sections(rbind(study$speedups, study$scaling)), overall_section(overall),
      throughput_section(study), fit_section(study$fits, study$throughput),
      latency_section(study$latency), over_time_section(over_time), details
    ),
    tables = list(fit.csv = study$fits),
    plots = list(
      throughput.png = throughput_plot(study),
      latency.png = if (!is.null(study$latency)) latency_plot(study),
      time.png = over_time
    ),
    printed = c(
      found, if (!is.null(overall)) c("", overall_lines(overall), overall_reason(overall)), "",
      note_lines(study)
    )
  )
}

note_lines <- function(study) sprintf("Note: %s", study$notes)

# Adds every statistic to the runs that were read.
analyse <- function(study) {
  runs <- study$throughput
  series <- unique(runs$series)
  is_echo <- are_routes(series)
  contenders <- setdiff(series, if (is_echo) "none")
  study$subject <- c(contenders, "none")[1]
  study$baselines <- contenders[-1]
  pairs_of <- function(of, over) data.frame(of = rep(of, length(over)), over)
  study$pairs <- pairs_of(study$subject, study$baselines)
  if (is_echo && "database" %in% study$baselines) {
    # Both are Penstock, so its pool is compared with the other pools.
    study$pairs <- rbind(study$pairs, pairs_of("database", intersect(c("pooled", "r2dbc"), series)))
  }
  study$fits <- fit_all(runs)
  compare <- function(of, over) speedups(runs, of, over)
  study$speedups <- bind_rows(Map(compare, study$pairs$of, study$pairs$over))
  if (is_echo) study$ceiling <- bind_rows(lapply(contenders, speedups, runs = runs, over = "none"))
  if (length(study$baselines) == 0) {
    study$scaling <- scaling(runs, study$subject)
  } else {
    study$overall <- overall(runs, study$subject, study$baselines[1])
  }
  study
}
