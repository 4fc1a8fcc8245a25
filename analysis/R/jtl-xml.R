# JMeter's results as XML.

# The document's tree takes over thirty times the file's size in memory.
most_xml_bytes <- 1e8

is_jtl_xml <- function(input) any(grepl("^\\s*(<[?!].*)?<testResults", head(input$top, 20)))

# As read_jtl_csv(). XML has no rows, so a sample's number stands in.
read_jtl_xml <- function(input) {
  file <- input$file
  size <- file.size(input$path)
  check_size(size, most_xml_bytes, file, "let JMeter save CSV, which may be larger")
  show_progress(10 * size, "Reading %s (%s MB)", file, whole(size / 1e6))
  bytes <- read_bytes(input$path)
  end_tag <- charToRaw("</testResults>")
  is_cut <- length(grepRaw(end_tag, tail(bytes, 1000), fixed = TRUE)) == 0
  parse <- function(bytes) {
    options <- c("NOBLANKS", "NONET", if (input$is_decoded) "IGNORE_ENC")
    tryCatch(suppressWarnings(xml2::read_xml(bytes, options = options)), error = conditionMessage)
  }
  document <- parse(c(bytes, if (is_cut) end_tag))
  if (is_cut && is.character(document)) {
    document <- parse(c(without_last_sample(bytes), end_tag))
  }
  if (is.character(document)) {
    if (grepl("UTF-8|encoding", document)) bad_input(file, NA, not_utf8)
    bad_input(file, NA, "the XML is damaged (%s); correct it, or let JMeter save CSV", document)
  }
  is_sample <- "*[self::httpSample or self::sample]"
  nodes <- xml2::xml_find_all(document, paste0("/testResults/", is_sample))
  all <- xml2::xml_find_num(document, sprintf("count(/descendant::%s)", is_sample))
  nested <- all - length(nodes)
  fields <- attribute_columns(nodes, jtl_fields[names(jtl_fields) != ""])
  list(
    fields = setDT(c(fields, list(row = seq_along(nodes), part = integer(length(nodes))))),
    notes = c(
      if (is_cut) "the XML is unfinished, and was read up to its last whole sample",
      if (nested > 0) {
        sprintf("left out %s, as JMeter's Aggregate Report does", count_of(nested, "nested sample"))
      }
    )
  )
}

# Asks each node once, which is several times faster than once for each attribute.
attribute_columns <- function(nodes, fields) {
  by_node <- xml2::xml_attrs(nodes)
  values <- unlist(by_node)
  node <- rep(seq_along(by_node), lengths(by_node))
  lapply(setNames(names(fields), fields), function(attribute) {
    at <- which(names(values) == attribute)
    replace(rep(NA_character_, length(by_node)), node[at], values[at])
  })
}

# JMeter starts each sample on a line of its own, and indents those within it.
without_last_sample <- function(bytes) {
  starts <- unlist(lapply(c("\n<h", "\n<s"), grepRaw, bytes, fixed = TRUE, all = TRUE))
  if (length(starts) > 0) bytes[seq_len(max(starts))] else bytes
}
