# report.html: the Markdown report as one page that needs no other file.

page_style <- "
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 + p { font-size: 1.2rem; font-weight: 600; border-left: 4px solid #0072b2;
  padding-left: 0.8rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd; }
img { max-width: 100%; }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1rem 0;
  font-size: 0.9rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.6rem; border-bottom: 1px solid #e4e4e4; }
th { border-bottom-color: #777; }
td[align=right] { white-space: nowrap; }
th:not([align]) { text-align: left; }
td:not([align]) { max-width: 26rem; }
"

# `images` are the paths of the plots. markdown_text() has already made users' words harmless, and
# the page's policy would stop a script or a request even so.
html_page <- function(markdown, images) {
  body <- commonmark::markdown_html(markdown, extensions = "table")
  for (image in images) {
    data <- paste0("data:image/png;base64,", base64enc::base64encode(read_bytes(image)))
    tags <- sprintf('<img src="%s"', c(basename(image), data))
    body <- sub(tags[1], tags[2], body, fixed = TRUE)
  }
  policy <- "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
  c(
    "<!doctype html>", '<html lang="en">', '<meta charset="utf-8">',
    sprintf('<meta http-equiv="Content-Security-Policy" content="%s">', policy),
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    gsub("h1>", "title>", trim(commonmark::markdown_html(markdown[1])), fixed = TRUE),
    paste0("<style>", page_style, "</style>"), "<main>", body, "</main>", "</html>"
  )
}
