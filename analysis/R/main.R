# The whole job, from files to report.

# Returns the exit status.
main <- function(files, out) {
  tryCatch(
    {
      writeLines(make_report(files, out), useBytes = TRUE)
      0
    },
    error = function(problem) {
      writeLines(paste("report:", one_line(conditionMessage(problem))), stderr(), useBytes = TRUE)
      1
    }
  )
}

# Writes the report into `out`, and returns the lines to print.
make_report <- function(files, out) {
  study <- analyse(read_inputs(files))
  dir.create(out, recursive = TRUE, showWarnings = FALSE)
  if (!dir.exists(out) || file.access(out, 2) != 0) {
    bad_input(out, NA, "cannot write to this directory; choose another with --out")
  }
  write_text(markdown_report(study), file.path(out, "report.md"))
  write_text(csv_lines(study$fits), file.path(out, "fit.csv"))
  save_plot(throughput_plot(study), file.path(out, "throughput.png"))
  if (is.null(study$latency)) {
    unlink(file.path(out, "latency.png"), expand = FALSE) # An earlier report's plot would mislead.
  } else {
    save_plot(latency_plot(study), file.path(out, "latency.png"))
  }
  c(
    findings(study),
    if (!is.null(study$overall)) c("", overall_lines(study$overall), overall_reason(study$overall)),
    "",
    sprintf("Note: %s", study$notes),
    paste("Report:", file.path(out, "report.md"))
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
