# Whether a label's error rate has risen by more than is tolerated.

# A row for each label of the new run that has failures. One that is new is held against none.
compare_errors <- function(new, old, tolerance) {
  new <- new[new$errors > 0, ]
  miss <- false_alarms / max(1, nrow(new))
  bind_rows(lapply(rownames(new), function(label) {
    now <- share_interval(new[label, ], miss)
    then <- if (label %in% rownames(old)) share_interval(old[label, ], miss) else c(0, 0, 0)
    # Newcombe's interval for a difference of shares.
    least_rise <- now[2] - then[2] - sqrt((now[2] - now[1])^2 + (then[3] - then[2])^2)
    data.frame(
      label,
      old = then[2], new = now[2],
      verdict = if (least_rise > tolerance) "fails more" else "no regression"
    )
  }))
}

# A share between the ends of Wilson's interval. `miss` is the chance on each side.
share_interval <- function(counts, miss) {
  test <- suppressWarnings(
    prop.test(counts$errors, counts$samples, conf.level = 1 - 2 * miss, correct = FALSE)
  )
  c(test$conf.int[1], counts$errors / counts$samples, test$conf.int[2])
}

error_lines <- function(errors) {
  if (!is.null(errors)) {
    sprintf(
      "error rate, %s: %s, from %s to %s.",
      errors$label, errors$verdict, percent(errors$old), percent(errors$new)
    )
  }
}
