# Defines the report's functions. Source it with chdir = TRUE.

# Names and paths are UTF-8 whatever the caller's locale, and systems spell that locale differently.
for (locale in c("C.UTF-8", "en_US.UTF-8", "UTF-8")) {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
}

# Compiling these functions takes longer than running them does.
invisible(compiler::enableJIT(0))

suppressPackageStartupMessages({
  library(data.table)
  library(ggplot2)
})
invisible(lapply(list.files("R", "[.]R$", full.names = TRUE), source))
