# The samples of all of JMeter's files, divided into runs.

# The columns that data.table's brackets see.
globalVariables(c(
  "active", "code", "elapsed", "end", "is_transaction", "label", "ok", "part", "run", "thread"
))

total_label <- "Total"

# A study of `samples` and their `runs`. A run has one series, and one thread count or rate.
read_samples <- function(inputs, compare) {
  files <- vapply(inputs, `[[`, "", "file")
  read <- lapply(inputs, read_jtl)
  tables <- lapply(read, `[[`, "samples")
  sweeps <- vapply(tables, function(samples) !is.null(samples$round), TRUE)
  rated <- vapply(tables, function(samples) !all(is.na(samples$rate)), TRUE)
  reject_rows(
    sweeps != sweeps[1] | rated != rated[1], files[1], NA,
    "%s is of another kind of test, and cannot be pooled with it; name it alone", files
  )
  if (sweeps[1] && compare != "") {
    bad_input(files[1], NA, "jmeter/run has named the series in this file; leave --compare out")
  }
  for (i in seq_along(tables)) set(tables[[i]], j = "source", value = i)
  samples <- if (length(tables) == 1) tables[[1]] else rbindlist(tables)
  show_progress(100 * nrow(samples), "Summing up %s", count_of(nrow(samples), "sample"))
  set(samples, j = "end", value = samples$start + samples$elapsed)
  setorderv(samples, "end")
  runs <- number_runs(samples, files, compare)
  if (compare != "" && uniqueN(runs$series) < 2) {
    bad_input(files[1], NA, "--compare %s needs at least two %1$s; leave it out", compare)
  }
  study <- list(samples = samples, runs = runs, is_sweep = sweeps[1], is_rated = rated[1])
  series <- unique(runs$series)
  study$series <- series[order(match(tolower(series), tolower(series_order(series))))]
  study$notes <- c(unlist(lapply(read, `[[`, "notes")), sample_notes(study))
  study
}

# Returns a row for each run. Gives each sample its `run`, and as its `load` the first run that has
# the same series, threads and rate.
number_runs <- function(samples, files, compare) {
  is_sweep <- !is.null(samples$round)
  keys <- c("source", "part", if (compare == "labels") "label")
  if (is_sweep) keys <- c(keys, "round", "series", "active", "rate")
  set(samples, j = "run", value = frankv(samples, keys, ties.method = "dense"))
  # A rival label has the threads of its own group, not those of its rivals too.
  if (compare == "labels" || all(is.na(samples$active))) {
    set(samples, j = "active", value = fcoalesce(samples$in_group, samples$active))
  }
  runs <- samples[, list(
    first = .I[1], threads = max(uniqueN(thread), active, na.rm = TRUE),
    only_transactions = all(is_transaction)
  ), keyby = "run"]
  # Where JMeter saved nothing but transactions, they are all that there is to add up.
  for (lone in runs$run[runs$only_transactions]) {
    set(samples, which(samples$run == lone), "is_transaction", FALSE)
  }
  first <- samples[runs$first]
  series <- switch(compare,
    labels = label_names(first$label),
    files = rival_names(files)[first$source],
    if (is_sweep) as.character(first$series) else total_label
  )
  set(samples, j = setdiff(c(keys, "in_group"), c("label", "active")), value = NULL)
  runs <- data.frame(
    run = runs$run, file = basename(files)[first$source], series, threads = runs$threads,
    rate = if (is_sweep) as.numeric(first$rate) else NA_real_
  )
  loads <- do.call(paste, runs[c("series", "threads", "rate")])
  set(samples, j = "load", value = match(loads, loads)[samples$run])
  runs
}

label_names <- function(labels) {
  names <- as.character(labels)
  replace(names, names == "", "(no label)")
}

# The shortest names that tell some of the files apart.
rival_names <- function(files) {
  folders <- basename(dirname(normalizePath(files, mustWork = FALSE)))
  choices <- list(series_from_path(files), file_stem(files), one_line(folders))
  choices[[Position(function(names) uniqueN(names) > 1, choices, nomatch = 1)]]
}

# A transaction only repeats the samples within it, so JMeter's total leaves it out.
requests_of <- function(samples) {
  if (any(samples$is_transaction)) samples[!samples$is_transaction] else samples
}

sample_notes <- function(study) {
  labels <- levels(study$samples$label)
  nested <- labels[endsWith(labels, "-0") & sub("-0$", "", labels) %in% labels]
  pauses <- study$samples[, list(seconds = odd_pause(start, end)), keyby = "run"]
  paused <- which(pauses$seconds >= 10)
  c(
    if (length(nested) > 0) {
      sprintf(
        "Labels such as %s look like redirects or embedded resources. %s",
        quoted(one_line(nested[1])), "As in JMeter's dashboard, the total counts them too."
      )
    },
    sprintf(
      paste(
        "%s: nothing ran for %s s, which lowers the throughput. JMeter appends to a file that",
        "exists, so if these are two runs, give each its own file."
      ),
      study$runs$file[paused], whole(pauses$seconds[paused])
    )
  )
}

# The longest time in which nothing ran, or 0 if such pauses are as common as think time is.
odd_pause <- function(start, end) {
  idle <- c(rev(cummin(rev(start)))[-1] - end[-length(end)], 0) / 1000
  if (mean(idle > max(idle) / 2) <= 0.05) max(idle) else 0
}
