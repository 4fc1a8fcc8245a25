# The whole job, from files to report.

# Returns the exit status.
main <- function(out, baseline, percent, ...) {
  tryCatch(
    {
      outcome <- make_report(c(...), out, baseline, as.numeric(percent) / 100)
      writeLines(outcome$printed, useBytes = TRUE)
      outcome$status
    },
    error = function(problem) {
      writeLines(paste("report:", one_line(conditionMessage(problem))), stderr(), useBytes = TRUE)
      1
    }
  )
}

# Writes the report, and returns the status and the lines to print. Options not given are empty.
make_report <- function(paths, out = "", baseline = "", tolerance = NA) {
  results <- read_results(paths)
  report <- if (is.null(results$suite)) load_report(results$load) else suite_report(results$suite)
  check <- if (baseline != "") against_baseline(results, baseline, tolerance)
  report$blocks <- append(report$blocks, check$blocks, after = first_section(report$blocks) - 1)
  if (out == "") out <- results$home
  write_report(report, out)
  list(
    status = max(0, check$status),
    printed = c(report$printed, check$printed, paste("Report:", file.path(out, "report.md")))
  )
}

first_section <- function(blocks) which(startsWith(vapply(blocks, `[`, "", 1), "## "))[1]

# A report is blocks of Markdown, and tables and plots by file name.
write_report <- function(report, out) {
  dir.create(out, recursive = TRUE, showWarnings = FALSE)
  if (!dir.exists(out) || file.access(out, 2) != 0) {
    bad_input(out, NA, "cannot write to this directory; choose another with --out")
  }
  write_text(head(unlist(lapply(report$blocks, c, "")), -1), file.path(out, "report.md"))
  for (name in names(report$tables)) {
    write_text(csv_lines(report$tables[[name]]), file.path(out, name))
  }
  for (name in names(report$plots)) {
    if (is.null(report$plots[[name]])) {
      unlink(file.path(out, name), expand = FALSE) # An earlier report's plot would mislead.
    } else {
      save_plot(report$plots[[name]], file.path(out, name))
    }
  }
}

load_report <- function(inputs) {
  study <- analyse(inputs)
  overall <- study$overall
  list(
    blocks = markdown_report(study),
    tables = list(fit.csv = study$fits),
    plots = list(
      throughput.png = throughput_plot(study),
      latency.png = if (!is.null(study$latency)) latency_plot(study)
    ),
    printed = c(
      findings(study),
      if (!is.null(overall)) c("", overall_lines(overall), overall_reason(overall)),
      "",
      sprintf("Note: %s", study$notes)
    )
  )
}

# Adds every statistic to what read_inputs() found.
analyse <- function(study) {
  runs <- study$throughput
  contenders <- setdiff(unique(runs$series), "none")
  study$subject <- c(contenders, "none")[1]
  study$baselines <- contenders[-1]
  study$fits <- fit_all(runs)
  study$speedups <- bind_rows(lapply(study$baselines, speedups, runs = runs, of = study$subject))
  study$ceiling <- bind_rows(lapply(contenders, speedups, runs = runs, over = "none"))
  if (length(study$baselines) == 0) {
    study$scaling <- scaling(runs, study$subject)
  } else {
    study$overall <- overall(runs, study$subject, study$baselines[1])
  }
  study
}
