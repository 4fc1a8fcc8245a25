# Each entry's figures, and where Penstock stands among the others.

# Replaces the figures of each entry's first turn with those of all its turns.
summarise_entries <- function(suite) {
  each <- function(figure, summary) {
    vapply(suite$turns_of, function(rows) {
      rows <- rows[!is.na(suite$turns[[figure]][rows])]
      if (length(rows) > 0) summary(suite$turns[[figure]][rows], suite$turns$count[rows]) else NaN
    }, 0)
  }
  entries <- suite$entries
  # The CPU clock is too coarse for one turn, so costs are totals over all the work.
  for (cost in c("cpu_us_each", "bytes_each", "round_trips_each", "wire_bytes_each")) {
    entries[[cost]] <- each(cost, weighted.mean)
  }
  for (time in c("median_us", "p99_us", "startup_ms")) {
    entries[[time]] <- each(time, function(values, counts) median(values))
  }
  entries$slowest_us <- each("slowest_us", function(values, counts) max(values))
  entries$failures <- each("failures", function(values, counts) sum(values))
  entries$turns <- lengths(suite$turns_of)
  rates <- vapply(
    seq_len(nrow(entries)), function(entry) median_interval(by_turn(suite, entry)),
    c(rate = 0, low = 0, high = 0)
  )
  cbind(entries, t(rates))
}

rival_roles <- c(peer = "best peer", reference = "best reference", limit = "limit")

# Contenders whose names end like these race only each other. Otherwise a win by a pipeline or by
# COPY would hide a loss of the plain way, which is the one that most programs use.
own_races <- c(
  "-tls" = " with TLS", "-pipeline" = " pipelined", "-pipelined" = " pipelined",
  "-copy" = " by COPY"
)

race_names <- function(entries) {
  way <- own_races[sub("^.*-", "-", entries$contender)]
  paste0(entries$case, ifelse(is.na(way), "", way))
}

# Every Penstock entry against the fastest of each other role. `leads` marks Penstock's fastest.
standings <- function(suite) {
  entries <- suite$entries
  race <- race_names(entries)
  by_speed <- order(-entries$rate)
  ours <- which(entries$role == "penstock")
  fastest <- function(role) {
    by_speed[match(paste(race[ours], role), paste(race, entries$role)[by_speed])]
  }
  rivals <- unlist(lapply(names(rival_roles), fastest))
  rows <- entry_ratios(suite, rep(ours, length(rival_roles)), rivals)
  if (!is.null(rows)) {
    rows$race <- race[rows$of]
    rows$role <- entries$role[rows$over]
    rows$leads <- rows$of %in% fastest("penstock")
    rows$trails <- rows$ratio < 1 | entries$rate[rows$of] < entries$rate[rows$over]
    rows$cpu <- cost_ratio(suite, rows, "cpu_us_each")
    rows$verdict <- ifelse(rows$ranked, standing(rows), "not ranked")
    rows[order(match(rows$case, suite$cases$case), rows$of), ]
  }
}

cost_ratio <- function(suite, rows, cost) {
  ratio <- suite$entries[[cost]][rows$of] / suite$entries[[cost]][rows$over]
  replace(ratio, !is.finite(ratio), NA)
}

standing <- function(ratios) {
  words <- verdict(ratios)
  ifelse(words == "faster", "ahead", ifelse(words == "slower", "behind", words))
}

# The ranked races in which a peer or a reference beat Penstock's fastest, surely or not.
losses <- function(standings) {
  if (!is.null(standings)) {
    lost <- standings$leads & standings$ranked & standings$role != "limit" & standings$trails
    bind_rows(list(standings[which(lost), ]))
  }
}

# The outcome, in a sentence for each kind of rival.
suite_findings <- function(suite) {
  rows <- suite$standings[suite$standings$leads & suite$standings$ranked, ]
  tallies <- lapply(intersect(names(rival_roles), rows$role), function(role) {
    verdicts <- rows$verdict[rows$role == role]
    counts <- table(factor(verdicts, c("ahead", "within noise", "behind", "noise unknown")))
    counts <- counts[counts > 0]
    words <- sub("noise unknown", "of unknown standing", names(counts))
    sprintf(
      "Of %s against the %s, Penstock's fastest is %s.",
      count_of(length(verdicts), "comparison"), rival_roles[role],
      and_list(paste(words, "in", counts))
    )
  })
  unranked <- sum(!suite$cases$ranked)
  problems <- nrow(suite$problems)
  c(
    sprintf("The suite %s has %s.", suite$name, count_of(nrow(suite$cases), "case")),
    unlist(tallies),
    if (unranked > 0) sprintf("Reported but not ranked: %s.", count_of(unranked, "case")),
    if (problems > 0) sprintf("%s left contenders without figures.", count_of(problems, "problem"))
  )
}
