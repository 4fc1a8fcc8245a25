# Lints all R code of the project. Run it from this directory.

# With the functions defined, lintr can tell a call into another file from a misspelt one.
source("load.R")
library(testthat)
source("tests/helper.R")

files <- list.files("..", "[.][Rr]$", recursive = TRUE, full.names = TRUE)
files <- files[!grepl("/target/", files, fixed = TRUE)]
linters <- lintr::linters_with_defaults(line_length_linter = lintr::line_length_linter(100))
lints <- do.call(c, lapply(files, lintr::lint, linters = linters, parse_settings = FALSE))
for (lint in lints) print(lint)
cat(sprintf("lintr: %d problems in %d files\n", length(lints), length(files)))
quit(status = as.integer(length(lints) > 0))
