# The whole job, from files to report.

# Takes what analysis/report has checked, with "" for an option not given. Returns the exit status.
main <- function(out, baseline, encoding, compare, tolerance, percentile, error_tolerance, ...) {
  tryCatch(
    {
      shares <- as.numeric(c(tolerance, percentile, error_tolerance)) / 100
      results <- read_results(c(...), encoding, compare)
      outcome <- make_report(results, out, baseline, do.call(gates_of, as.list(shares)))
      writeLines(one_line(outcome$printed), useBytes = TRUE)
      outcome$status
    },
    error = function(problem) {
      writeLines(paste("report:", one_line(conditionMessage(problem))), stderr(), useBytes = TRUE)
      1
    }
  )
}

# Writes the report, and returns the status and the lines to print.
make_report <- function(results, out = "", baseline = "", gates = gates_of()) {
  report <- if (!is.null(results$suite)) {
    suite_report(results$suite)
  } else if (is.null(results$load$samples)) {
    scaling_report(results$load, runs_plot(table_figures(results$load)))
  } else {
    sample_report(results$load)
  }
  check <- if (baseline != "") against_baseline(results, baseline, gates)
  # The verdict is the finding, so it comes right below the title.
  report$blocks <- append(report$blocks, check$blocks, after = first_section(report$blocks) - 1)
  report$blocks <- append(report$blocks, check$verdict, after = 1)
  if (out == "") out <- results$home
  write_report(report, out)
  list(
    status = max(0, check$status),
    printed = c(
      report$printed, check$printed,
      paste("Report:", file.path(out, "report.md")), paste("Page:", file.path(out, "report.html"))
    )
  )
}

first_section <- function(blocks) which(startsWith(vapply(blocks, `[`, "", 1), "## "))[1]

# An earlier report's plot or table would mislead.
report_files <- c(
  "throughput.png", "latency.png", "time.png", "rate.png", "rates.png", "ratios.png", "study.png",
  "fit.csv", "statistics.csv"
)

# A report is blocks of Markdown, and tables and plots by file name.
write_report <- function(report, out) {
  dir.create(out, recursive = TRUE, showWarnings = FALSE)
  if (!dir.exists(out) || file.access(out, 2) != 0) {
    bad_input(out, NA, "cannot write to this directory; choose another with --out")
  }
  if (file.exists(file.path(out, "report.md"))) unlink(file.path(out, report_files), expand = FALSE)
  markdown <- head(unlist(lapply(report$blocks, c, ""), use.names = FALSE), -1)
  write_text(markdown, file.path(out, "report.md"))
  for (name in names(report$tables)) {
    write_text(csv_lines(report$tables[[name]]), file.path(out, name))
  }
  plots <- Filter(Negate(is.null), report$plots)
  images <- file.path(out, names(plots))
  Map(save_plot, plots, images)
  write_text(html_page(markdown, images), file.path(out, "report.html"))
}
