# JMeter's results as XML.

most_xml_bytes <- 5e8
# A document's tree takes over thirty times its size in memory, so a file is parsed in pieces.
xml_piece_bytes <- 1e6
most_xml_piece_bytes <- 1e8

xml_end_tag <- charToRaw("</testResults>")
xml_cure <- "let JMeter save CSV, which may be larger"

# JMeter saves the control characters of a response as references, which XML forbids.
forbidden_reference <- "&#x(1?[0-9a-f]|fff[ef]|d[89a-f][0-9a-f]{2});"

is_jtl_xml <- function(input) any(grepl("^\\s*(<[?!].*)?<testResults", head(input$top, 20)))

# As read_jtl_csv(). XML has no rows, so a sample's number stands in.
read_jtl_xml <- function(input, piece_bytes = xml_piece_bytes) {
  size <- file.size(input$path)
  check_size(size, most_xml_bytes, input$file, xml_cure)
  show_progress(10 * size, "Reading %s (%s MB)", input$file, whole(size / 1e6))
  ending <- read_bytes(input$path, min(size, 1000), max(0, size - 1000))
  is_cut <- length(grepRaw(xml_end_tag, ending, fixed = TRUE)) == 0
  pieces <- read_xml_pieces(input, size, is_cut, piece_bytes)
  fields <- rbindlist(lapply(pieces, `[[`, "fields"))
  nested <- sum(vapply(pieces, `[[`, 0, "nested"))
  count <- nrow(fields)
  list(
    fields = setDT(c(fields, list(row = seq_len(count), part = integer(count)))),
    notes = c(
      if (is_cut) "the XML is unfinished, and was read up to its last whole sample",
      if (nested > 0) {
        sprintf("left out %s, as JMeter's Aggregate Report does", count_of(nested, "nested sample"))
      }
    )
  )
}

# Each piece is a document of whole samples, behind the file's own declaration and start tag.
read_xml_pieces <- function(input, size, is_cut, piece_bytes) {
  pieces <- list()
  opening <- NULL
  from <- 0
  length <- piece_bytes
  while (from + length < size) {
    bytes <- before_last_sample(read_bytes(input$path, length, from))
    document <- parse_xml(c(opening, bytes, xml_end_tag), input)
    # No sample began, or the one that did was within another or within a comment.
    if (length(bytes) == 0 || is.character(document)) {
      length <- 4 * length
      if (min(length, size - from) > most_xml_piece_bytes) refuse_xml(document, input$file, TRUE)
      next
    }
    if (from == 0) {
      start_tag <- grepRaw("<testResults", bytes, fixed = TRUE)
      opening <- bytes[seq_len(grepRaw(">", bytes, start_tag, fixed = TRUE))]
    }
    pieces <- c(pieces, list(samples_in(document)))
    from <- from + length(bytes)
    length <- piece_bytes
  }
  bytes <- c(opening, read_bytes(input$path, size - from, from))
  document <- parse_xml(c(bytes, if (is_cut) xml_end_tag), input)
  if (is_cut && is.character(document)) {
    whole_samples <- before_last_sample(bytes)
    if (length(whole_samples) > 0) document <- parse_xml(c(whole_samples, xml_end_tag), input)
  }
  if (is.character(document)) refuse_xml(document, input$file)
  c(pieces, list(samples_in(document)))
}

# A document, or else what is wrong with it.
parse_xml <- function(bytes, input) {
  options <- c("NOBLANKS", "NONET", if (input$is_decoded) "IGNORE_ENC")
  parse <- function(bytes) {
    tryCatch(suppressWarnings(xml2::read_xml(bytes, options = options)), error = conditionMessage)
  }
  document <- parse(bytes)
  if (is.character(document) && grepl("CharRef", document) && !any(bytes == 0)) {
    document <- parse(charToRaw(gsub(forbidden_reference, " ", rawToChar(bytes), useBytes = TRUE)))
  }
  document
}

refuse_xml <- function(problem, file, may_be_too_large = FALSE) {
  if (is.character(problem) && grepl("UTF-8|encoding", problem)) bad_input(file, NA, not_utf8)
  if (may_be_too_large) {
    bad_input(file, NA, "the XML is damaged, or its samples do not start lines; %s", xml_cure)
  }
  # The parser counts the lines of a piece, not those of the file.
  problem <- gsub(" line [0-9]+", "", problem)
  bad_input(file, NA, "the XML is damaged (%s); correct it, or let JMeter save CSV", problem)
}

samples_in <- function(document) {
  is_sample <- "*[self::httpSample or self::sample]"
  nodes <- xml2::xml_find_all(document, paste0("/testResults/", is_sample))
  all <- xml2::xml_find_num(document, sprintf("count(/descendant::%s)", is_sample))
  fields <- attribute_columns(nodes, jtl_fields[names(jtl_fields) != ""])
  list(fields = fields, nested = all - length(nodes))
}

# Asks each node once, which is several times faster than once for each attribute.
attribute_columns <- function(nodes, fields) {
  by_node <- xml2::xml_attrs(nodes)
  values <- unlist(by_node)
  node <- rep(seq_along(by_node), lengths(by_node))
  field <- chmatch(as.character(names(values)), names(fields))
  lapply(setNames(seq_along(fields), fields), function(number) {
    at <- which(field == number)
    replace(rep(NA_character_, length(by_node)), node[at], values[at])
  })
}

# JMeter starts each sample on a line of its own, and indents those within it.
before_last_sample <- function(bytes) {
  starts <- unlist(lapply(c("\n<h", "\n<s"), grepRaw, bytes, fixed = TRUE, all = TRUE))
  readBin(bytes, "raw", max(0, starts))
}
