# Figures and names as text, kept harmless in a terminal, in Markdown and in a spreadsheet.

one_line <- function(text) {
  trim(gsub("[\\p{Cc}\\h\\v]+", " ", iconv(text, "UTF-8", "UTF-8", "?"), perl = TRUE))
}

shorten <- function(text, width) {
  ifelse(nchar(text) > width, paste0(substr(text, 1, width - 3), "..."), text)
}

quoted <- function(text) sprintf('"%s"', shorten(text, 40))

and_list <- function(items) {
  last <- length(items)
  if (last < 2) paste(items) else paste(paste(items[-last], collapse = ", "), "and", items[last])
}

whole <- function(x) formatC(x, format = "f", digits = 0, big.mark = ",")

count_of <- function(n, noun) sprintf("%s %s%s", whole(n), noun, ifelse(n == 1, "", "s"))

at_threads <- function(threads) {
  paste("at", and_list(whole(threads)), if (all(threads == 1)) "thread" else "threads")
}

# Three significant digits, but never fewer than the whole part has.
figure <- function(x) {
  text <- ifelse(abs(x) >= 100, whole(x), trim(formatC(signif(x, 3), format = "fg", digits = 3)))
  ifelse(is.na(x), "", text)
}

percent <- function(share) {
  # Rounding must not turn a few failures into none, or most into all.
  paste0(ifelse(share > 0.999 & share < 1, "99.9", figure(100 * share)), "%")
}

times <- function(ratio) ifelse(ratio < 0.1, figure(ratio), sprintf("%.2f", ratio))

interval <- function(ratios) {
  ifelse(is.na(ratios$low), "", paste(times(ratios$low), "to", times(ratios$high)))
}

markdown_text <- function(text) {
  text <- gsub("([][\\\\`*_|~$])", "\\\\\\1", one_line(text), perl = TRUE)
  text <- gsub("<", "&lt;", gsub("&", "&amp;", text, fixed = TRUE), fixed = TRUE)
  text <- gsub(">", "&gt;", text, fixed = TRUE)
  text <- gsub("(:(?=//)|(?<=www)[.]|@)", "\\\\\\1", text, perl = TRUE)
  # At the start of a line these would open a heading or a list.
  sub("^(?|()(#|[-+](?![0-9]))|([0-9]+)([.)])(?= |$))", "\\1\\\\\\2", text, perl = TRUE)
}

# `columns` is a named list of vectors. Those named in `left` hold words and align left.
markdown_table <- function(columns, left = character()) {
  line <- function(cells) paste("|", do.call(paste, c(unname(cells), sep = " | ")), "|")
  c(
    line(as.list(markdown_text(names(columns)))),
    line(as.list(ifelse(names(columns) %in% left, "---", "---:"))),
    line(lapply(columns, markdown_text))
  )
}

csv_lines <- function(frame) {
  cells <- lapply(frame, function(x) {
    if (is.character(x)) csv_text(x) else ifelse(is.na(x), "", sprintf("%.10g", x))
  })
  c(paste(names(frame), collapse = ","), do.call(paste, c(unname(cells), sep = ",")))
}

# A spreadsheet would run a cell that starts like a formula; the apostrophe keeps it text.
csv_text <- function(text) {
  text <- sub("^([-=+@])", "'\\1", one_line(text))
  ifelse(grepl('[",;]', text), sprintf('"%s"', gsub('"', '""', text, fixed = TRUE)), text)
}

write_text <- function(lines, file) {
  refuse <- function(problem) bad_input(file, NA, "cannot write it: %s", conditionMessage(problem))
  tryCatch(writeLines(enc2utf8(lines), file, useBytes = TRUE), warning = refuse)
}
