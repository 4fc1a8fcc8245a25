set.seed(2)

field <- c(penstock = 120, pgjdbc = 50, vertx = 100, limit = 240)
cases <- product_of(case = letters[1:8])

# A run on a machine whose speed differs by case, where each process has luck of its own.
noisy_run <- function(slowed = character(), share = 1, luck = 0.03, rates = field, of = cases,
                      swing = 0.3) {
  rows <- suite_rows("echo", rates, of, turns = 15, noise = 0.08, speed = function(rows) {
    random <- function(by, sd) exp(rnorm(nrow(rows), 0, sd))[as.integer(factor(by))]
    random(rows$case, swing) * random(rows$contender, luck) *
      random(paste(rows$case, rows$contender), luck) *
      ifelse(rows$contender == "penstock" & rows$case %in% slowed, share, 1)
  })
  rows$entry <- paste(rows$case, rows$contender, sep = "\n")
  rows
}

verdicts <- function(new, old, tolerance = 0.1) {
  rows <- compare_runs(suite_of(new), suite_of(old), tolerance)
  setNames(rows$verdict, rows$case)
}

check <- function(new, old) {
  files <- lapply(list(new, old), function(rows) results_file(rows[names(rows) != "entry"]))
  against_baseline(read_results(files[[1]]), files[[2]])
}

test_that("noise passes, however many cases there are and however the machine swings", {
  found <- replicate(30, verdicts(noisy_run(), noisy_run()))
  expect_setequal(found, "no regression")
  many <- product_of(case = 1:150)
  expect_setequal(verdicts(noisy_run(of = many), noisy_run(of = many)), "no regression")
})

test_that("without any tolerance, lucky processes still raise few alarms", {
  alarms <- replicate(40, "slower" %in% verdicts(noisy_run(luck = 0.08), noisy_run(luck = 0.08), 0))
  expect_lte(mean(alarms), 0.1)
})

test_that("a planted slowdown is found, in its own case alone", {
  found <- replicate(20, verdicts(noisy_run("c", 0.5), noisy_run()))
  expect_setequal(found["c", ], "slower")
  expect_setequal(found[setdiff(names(cases), "c"), ], "no regression")
})

test_that("a small slowdown in every case is found in their mean", {
  found <- replicate(10, verdicts(noisy_run(names(cases), 0.82, 0), noisy_run(luck = 0)))
  expect_setequal(found["mean of 8 cases", ], "slower")
})

test_that("a case without a yardstick allows for the machine's swings in the others", {
  alone <- function(rows) rows[rows$case != "a" | rows$contender == "penstock", ]
  found <- replicate(15, verdicts(alone(noisy_run()), alone(noisy_run()))[["a"]])
  expect_false("slower" %in% found)
  expect_equal(verdicts(alone(noisy_run("a", 0.02)), alone(noisy_run()))[["a"]], "slower")
})

test_that("a peer that was upgraded is no yardstick, and other differences are named", {
  new <- noisy_run(rates = replace(field, "vertx", 1000), swing = 0.1)
  new$version[new$contender == "vertx"] <- "2.0"
  new[c("machine", "server")] <- list("Other CPU", "18.1")
  result <- check(new, noisy_run(swing = 0.1))
  expect_equal(result$status, 0)
  expect_equal(tail(result$printed, 3), c(
    "Note: machine was Test CPU, 2 cores, and is now Other CPU.",
    "Note: server was 15.4, and is now 18.1.",
    "Note: vertx was 1.0, and is now 2.0."
  ))
})

test_that("nothing that was not judged passes", {
  old <- noisy_run(swing = 0.1)
  new <- noisy_run(swing = 0.1)
  expect_outcome <- function(new, old, status, text) {
    result <- check(new, old)
    expect_equal(result$status, status)
    expect_says(result$printed, text)
  }
  broken <- with_problem(new, "b", "penstock", "hung")
  expect_outcome(broken, old, 3, "b, penstock: newly fails.")
  expect_outcome(broken, with_problem(old, "b", "penstock", "hung"), 0, "b, penstock: still fails.")
  expect_outcome(new[new$case != "b", ], old, 4, "b, penstock: vanished.")
  expect_outcome(new, old[old$case != "b", ], 0, "No regression")
  expect_outcome(new[new$case != "b" | new$turn < 3, ], old, 4, "b, penstock: too few turns.")
  wild <- new$case == "b" & new$contender == "penstock"
  new$per_second[wild] <- new$per_second[wild] * rep_len(c(20, 1 / 20), 15)
  expect_outcome(new, old, 4, "b, penstock: too noisy")
  ours <- old[old$contender == "penstock", ]
  expect_outcome(transform(ours, machine = "Other"), ours, 4, "a, penstock: other machine")
  expect_outcome(ours, ours, 0, "a slower machine looks like a regression")
  expect_error(check(transform(old, suite = "tls"), old), 'baseline is of "echo", not "tls"')
})

test_that("an upgraded peer hides nothing, even where it is the only one", {
  pair <- field[c("penstock", "pgjdbc")]
  old <- suite_rows("echo", pair)
  new <- suite_rows("echo", pair / 2)
  expect_equal(check(new, old)$status, 0)
  new$version[new$contender == "pgjdbc"] <- "2.0"
  expect_equal(check(new, old)$status, 3)
})

test_that("yardsticks do not excuse a run in which everything is three times slower", {
  old <- suite_rows("echo", field)
  new <- suite_rows("echo", field / 3)
  result <- check(new, old)
  expect_equal(result$status, 4)
  expect_says(result$printed, "only, penstock: yardsticks slower")
  expect_says(result$printed, "The yardstick vertx ran at 0.3")
  expect_equal(check(transform(new, machine = "Other CPU"), old)$status, 4)
})

test_that("yardsticks do not excuse one case in which everything is three times slower", {
  new <- suite_rows("echo", field, cases, speed = function(rows) ifelse(rows$case == "c", 1 / 3, 1))
  result <- check(new, suite_rows("echo", field, cases))
  expect_equal(result$status, 4)
  expect_says(result$printed, "Undecided: 1 of 9 comparisons")
  expect_says(result$printed, "c, penstock: yardsticks slower")
})

test_that("no contender can be three times slower in a run that passes", {
  rates <- c(field, "penstock-r2dbc" = 80)
  old <- suite_rows("echo", rates)
  for (name in names(rates)) {
    result <- check(suite_rows("echo", replace(rates, name, rates[name] / 3)), old)
    ours <- startsWith(name, "penstock")
    expect_equal(result$status, if (ours) 3 else 4, info = name)
    expect_says(result$printed, paste0(name, if (ours) ": slower" else " ran at 0.3"))
  }
})

test_that("a peer that is gone is named", {
  result <- check(suite_rows("echo", field[-3]), suite_rows("echo", field))
  expect_equal(result$status, 0)
  expect_says(result$printed, "vertx has no figures in the new run")
})
